#pragma once

#include <span>
#include <vector>

#include "density/sums/grid_sums.hpp"
#include "density/sums/islands.hpp"

namespace rkpd {

/// The block-sparse grid: the tiles within the kernel's reach of a point with weight.
class AutomaticGrid {
 public:
  /// Empty weights are all 1.
  AutomaticGrid(const ScaledKernel& kernel, double step, Points points, std::span<const double> weights = {});

  /// sum_j w_j K(node, x_j) at every node, over the points that had weight when the grid was made.
  Field sums(std::span<const double> weights) const;

 private:
  struct Part {
    Location origin;
    KdTree tree;
    Buffer<Row> rows;  // The cloud's row at each of the tree's positions.
    std::vector<Index> tiles;
  };

  std::vector<Index> tiles_near(const KdTree& tree, double reach) const;
  Field layout() const;

  ScaledKernel kernel_;
  double step_;
  std::size_t dim_;
  std::size_t tile_count_ = 0;
  std::vector<Part> parts_;
};

}  // namespace rkpd
