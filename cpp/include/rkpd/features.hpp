#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "rkpd/diagram.hpp"
#include "rkpd/execution.hpp"

// Where a diagram's features are. A feature is bar `index` of `diagram[dim]`. The first call that needs the
// function's values computes them again, and later calls on the diagram or its selections reuse them.

namespace rkpd {

/// Rows of `dim` data coordinates, or of array indices for a cubical diagram.
struct Locations {
  std::vector<double> coordinates;
  std::size_t dim = 0;
};

/// False for a diagram that was made from pairs.
bool has_locations(const Diagram& diagram);

/// One row for each bar: the grid node at which it is born.
Locations birth_locations(const Diagram& diagram, std::size_t dim, const Execution& execution = {});

/// One row for each bar: the grid node at which it dies. A loop or void that dies in empty space gets a point
/// well inside it. A component that never joins another gets its birth location.
Locations death_locations(const Diagram& diagram, std::size_t dim, const Execution& execution = {});

struct Cycle {
  /// For a loop, a polyline in order, whose last row repeats the first.
  Locations vertices;
  /// Rows of 2^dim vertex numbers: a loop's segments, or a void's squares with their corners in cyclic order.
  std::vector<std::int64_t> faces;
};

/// A cycle that is born and dies with the bar. A loop follows the ridge of the density. Where the class is a
/// sum of separate loops, as between nested rings, it is the one that closes at the birth.
Cycle cycle(const Diagram& diagram, std::size_t dim, std::size_t index, const Execution& execution = {});

/// The input rows that form a feature, in ascending order. For a component they are all that it holds just
/// before it dies, or in a selection, those with its label.
std::vector<std::int64_t> members(const Diagram& diagram, std::size_t dim, std::size_t index,
                                  const Execution& execution = {});

/// A cluster for each input row: i for the i-th of the `n_clusters` most persistent components, or of all.
/// Rejected rows, and those that no such component reaches, get -1.
std::vector<std::int64_t> labels(const Diagram& diagram, std::optional<int> n_clusters = {},
                                 const Execution& execution = {});

}  // namespace rkpd
