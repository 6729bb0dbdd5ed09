#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "simd/shell.hpp"
#include "spatial/ball.hpp"
#include "spatial/rim.hpp"
#include "spatial/scratch.hpp"
#include "spatial/weighted_tree.hpp"

namespace rkpd {

/// A cloud as the balls about all places in a box see it: a core that is in every ball and is kept as its
/// moments, and the points in doubt. A box is its low corner and then its high one.
class Shell {
 public:
  Shell(const WeightedTree& cloud, BallRule rule);

  /// From a rim that was found for this box, and for squared radii up to `reach2`.
  void gather(const Rim& rim, const double* box, double reach2);
  /// From the shell of a box that holds this one.
  void divide(const Shell& parent, const double* box, Scratch& scratch);

  /// The points in doubt, and the weight that a ball takes from them.
  std::size_t size() const { return size_; }
  simd::Columns points() const { return {columns_[0], columns_.stride(), dim_, size_, columns_[dim_]}; }
  simd::Quota quota() const { return rule_.quota().less(core_.weight); }

  /// A query's result, given its sums over those points. Its coordinates are `step` apart.
  double value(simd::BallSums sums, const double* query, std::size_t step) const;

 private:
  void add_to_core(KdTree::NodeId id);
  void add_to_core(const simd::Columns& points, std::span<const double> positions);

  const WeightedTree& cloud_;
  BallRule rule_;
  std::size_t dim_;
  const simd::ShellKernels& kernels_ = simd::kernels<simd::ShellKernels>();

  Scratch columns_;  // Each axis, then the weights.
  std::size_t size_ = 0;
  Moments core_;
  // The core's mean is an offset from a place within it, so that even a tiny core keeps its digits.
  std::vector<double> origin_, offset_;
};

}  // namespace rkpd
