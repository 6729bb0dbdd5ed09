#pragma once

#include <span>
#include <vector>

#include "density/sums/grid_sums.hpp"
#include "density/sums/islands.hpp"

namespace rkpd {

/// How far a diagram on the automatic grid may be from the exact one, as a share of the peak.
constexpr double automatic_accuracy(std::size_t dim) { return dim <= 2 ? 0.02 : 0.05; }

/// The largest step that gives that accuracy.
double automatic_step(const ScaledKernel& kernel, Points points, std::span<const double> weights);

/// The block-sparse grid: the tiles within the kernel's reach of a point with weight.
class AutomaticGrid {
 public:
  AutomaticGrid(const ScaledKernel& kernel, double step, Points points, std::span<const double> weights);
  /// The tiles near all of the points.
  static AutomaticGrid for_any_weights(const ScaledKernel& kernel, double step, Points points);

  /// sum_j w_j K(node, x_j) at every node.
  Field sums() const;
  /// The same for any weights of the points, on a grid from `for_any_weights`.
  Field sums(std::span<const double> weights) const;

 private:
  struct Part {
    Location origin;
    KdTree tree;
    Buffer<double> weights;
    std::vector<Index> tiles;
  };

  std::vector<Index> tiles_near(const KdTree& tree, double reach) const;
  Field layout() const;
  template <class Weights>
  Field paint(const Weights& weights_of) const;

  ScaledKernel kernel_;
  double step_;
  std::size_t dim_;
  std::size_t tile_count_ = 0;
  std::vector<Part> parts_;
};

}  // namespace rkpd
