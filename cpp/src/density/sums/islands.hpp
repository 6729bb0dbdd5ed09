#pragma once

#include <span>
#include <vector>

#include "density/sums/box.hpp"

namespace rkpd {

/// Some of a cloud's points, in coordinates from their own lowest corner.
struct Island {
  std::size_t dim;
  Location origin;
  Buffer<double> coordinates;
  Buffer<Row> rows;  ///< In the whole cloud.

  Points points() const { return {coordinates, dim}; }
};

/// Splits the points with weight at empty slabs wider than `gap`, until no island is longer than `extent` or
/// has such a slab to spare. Node numbers and offsets then stay exact, however far out a point lies.
/// Empty weights are all 1.
std::vector<Island> find_islands(Points points, std::span<const double> weights, double gap, double extent);

}  // namespace rkpd
