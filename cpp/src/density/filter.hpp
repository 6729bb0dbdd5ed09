#pragma once

#include <optional>
#include <span>

#include "rkpd/filter_function.hpp"
#include "rkpd/points.hpp"
#include "support/field.hpp"

namespace rkpd {

class KernelDensity;

/// What stands behind a `FilterFunction`. Its arguments are already checked, and a scope is open.
class Filter {
 public:
  virtual ~Filter() = default;

  virtual Points points() const = 0;
  virtual std::span<const double> weights() const = 0;

  virtual void evaluate(Points query, std::span<double> values) const = 0;
  virtual void evaluate(const Grid& grid, std::span<double> values) const = 0;

  /// The values that persistence runs on, on the automatic grid if none is given.
  virtual Field field(const std::optional<Grid>& grid) const = 0;

  /// The function's own direction. The kernel distance has a density for its field, and is sublevel.
  virtual bool superlevel() const = 0;
  /// The function's value where its field has `field_value`: a monotone map.
  virtual double level(double field_value) const { return field_value; }
  /// The density that the field shows, if it shows one.
  virtual const KernelDensity* density() const { return nullptr; }
};

/// Throws unless these points can have a diagram on this grid, or on the automatic one. It is worth asking
/// before a long fit.
void check_grid(Points points, const std::optional<Grid>& grid);
inline void check_grid(const Filter& filter, const std::optional<Grid>& grid) {
  check_grid(filter.points(), grid);
}

void check_query(const Filter& filter, Points query);

}  // namespace rkpd
