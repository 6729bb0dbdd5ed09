#pragma once

#include <span>
#include <vector>

#include "density/kernel.hpp"
#include "density/sums/lattice.hpp"

namespace rkpd {

/// The nodes of a grid that are to be filled, in tiles no longer than `tile_side(dim)`, in lexicographic
/// order.
struct Canvas {
  Frame frame;
  std::vector<NodeView> tiles;

  /// Tiles over a whole grid whose values are in C order.
  static Canvas over(const Grid& grid, std::span<double> values);
};

/// Adds sum_j w_j K(node, x_j) to each node, for weights in tree order.
void add_grid_sums(const ScaledKernel& kernel, const KdTree& tree, std::span<const double> weights,
                   const Canvas& canvas);

}  // namespace rkpd
