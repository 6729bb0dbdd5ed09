#pragma once

#include <cmath>
#include <optional>
#include <span>
#include <vector>

#include "density/dtm/dtm.hpp"
#include "density/filter.hpp"

namespace rkpd {

/// The ends of a diagram's bars. A small change of the function moves each end as it moves that node's value.
struct BarEnds {
  std::vector<double> coordinates;
  /// Whether some bar ends where a density is 0, which is no node in particular.
  bool in_empty_space = false;
};

/// Free of overflow at any scale.
inline double distance_between(const double* a, const double* b, std::size_t dim) {
  double distance = 0;
  for (std::size_t axis = 0; axis < dim; ++axis) distance = std::hypot(distance, a[axis] - b[axis]);
  return distance;
}

// The public functions of rkpd/influence.hpp for each kind of filter. Arguments are checked, and not empty.

/// For a density or its kernel distance.
std::vector<double> kernel_influence(const Filter& filter, Points point, Points query);
std::vector<double> kernel_persistence_influence(const Filter& filter, Points points, const BarEnds& ends,
                                                 const std::optional<Grid>& grid);
std::vector<double> kernel_influence_bound(const Filter& filter, Points points);

std::vector<double> dtm_influence(const DtmFilter& dtm, Points point, Points query);
std::vector<double> dtm_persistence_influence(const DtmFilter& dtm, Points points, const BarEnds& ends);

}  // namespace rkpd
