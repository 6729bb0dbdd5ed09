#pragma once

#include <memory>
#include <optional>
#include <span>

#include "density/filter.hpp"
#include "rkpd/density.hpp"
#include "statistics/bands/clumps.hpp"
#include "statistics/bands/level_errors.hpp"

namespace rkpd {

class DtmFilter;

/// Fits a filter function again with other masses, always on the same nodes. Tasks may share it.
class Resampler {
 public:
  explicit Resampler(Clumps clumps) : clumps_(std::move(clumps)) {}
  virtual ~Resampler() = default;

  const Clumps& clumps() const { return clumps_; }
  /// The field for these masses of the clumps. A density's is for the kernel scaled to K(x, x) = 1.
  virtual Field field(std::span<const double> mass) const = 0;
  /// The length of the bars that the automatic grid makes where it steps across a ridge or a valley at this
  /// level. In a large cloud they outgrow the noise. A grid that the caller chose adds nothing to it.
  virtual double staircase(double level, double peak) const = 0;
  /// Levels below this tell only how the points were rounded.
  virtual double rounding_level() const { return 0; }
  virtual Jumps jumps() const { return {}; }

 private:
  Clumps clumps_;
};

// Without a grid, their nodes cover what the automatic grid would, at a step that suffices to see the noise.

std::unique_ptr<Resampler> density_resampler(const KernelDensity& density, const std::optional<Grid>& grid);
std::unique_ptr<Resampler> dtm_resampler(const DtmFilter& dtm, const std::optional<Grid>& grid);

}  // namespace rkpd
