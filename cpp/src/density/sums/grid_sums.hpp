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

/// Calls visit(index) for each index from `first` to `last`, both included, in lexicographic order.
template <class Visit>
void for_indices(const Index& first, const Index& last, const Visit& visit) {
  Index i;
  for (i[0] = first[0]; i[0] <= last[0]; ++i[0]) {
    for (i[1] = first[1]; i[1] <= last[1]; ++i[1]) {
      for (i[2] = first[2]; i[2] <= last[2]; ++i[2]) {
        for (i[3] = first[3]; i[3] <= last[3]; ++i[3]) visit(i);
      }
    }
  }
}

}  // namespace rkpd
