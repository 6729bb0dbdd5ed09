#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "spatial/kd_tree.hpp"
#include "spatial/queries.hpp"

namespace rkpd {

/// Searches work with squared distances, which underflow for a small ball and overflow for a large one.
enum class Extreme { small, large };

/// A copy of the problem, in which the balls that are at one extreme have an ordinary size.
struct Rescaled {
  double factor = 1;                 ///< Of those balls' distances.
  Buffer<double> points;             ///< Row by row, in input order.
  Buffer<double> queries;            ///< Row by row.
  std::vector<std::size_t> indices;  ///< Of those queries. Empty, as all else is, if no value is in doubt.
};

/// `values` are the radii or the root mean square distances that a plain search gave.
Rescaled rescale(const KdTree& tree, const Queries& queries, std::span<const double> values, Extreme extreme);

}  // namespace rkpd
