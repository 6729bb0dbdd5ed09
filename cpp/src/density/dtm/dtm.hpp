#pragma once

#include <memory>
#include <optional>
#include <span>

#include "density/dtm/dtm_grid.hpp"
#include "density/filter.hpp"
#include "spatial/neighbours.hpp"
#include "support/memory.hpp"

namespace rkpd {

class DtmFilter : public Filter {
 public:
  /// The arguments are already checked. An empty `sample_weight` means equal weights.
  DtmFilter(Points points, std::span<const double> sample_weight, double mass);

  /// The same mass with other weights, non-negative and not all zero. It shares the points and the tree.
  DtmFilter with_weights(std::span<const double> sample_weight) const;

  double mass() const { return mass_; }
  /// Pass one fit's grid to `field_on` to compare other fits with it.
  DtmGrid automatic_grid() const;
  Field field_on(const DtmGrid& grid) const;

  Points points() const override { return {*coordinates_, neighbours_.tree().dim()}; }
  std::span<const double> weights() const override { return weights_; }
  void evaluate(Points query, std::span<double> values) const override;
  void evaluate(const Grid& grid, std::span<double> values) const override;
  Field field(const std::optional<Grid>& grid) const override;
  bool superlevel() const override { return false; }

 private:
  DtmFilter(std::shared_ptr<const Buffer<double>> coordinates, const Neighbours& neighbours,
            std::span<const double> sample_weight, double mass);

  /// The cloud as the automatic grid sees it, if its balls are large enough for clumps.
  std::optional<Neighbours> in_clumps() const;
  void measure(const Neighbours& cloud, const Queries& queries, std::span<double> values) const;

  std::shared_ptr<const Buffer<double>> coordinates_;
  Neighbours neighbours_;
  Buffer<double> weights_;  // They sum to 1.
  double mass_;
  double ball_weight_;  // The mass, in the units of the neighbours' weights.
};

}  // namespace rkpd
