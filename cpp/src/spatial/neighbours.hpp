#pragma once

#include <cstddef>
#include <span>

#include "rkpd/points.hpp"
#include "spatial/ball.hpp"
#include "spatial/queries.hpp"
#include "spatial/weighted_tree.hpp"

namespace rkpd {

/// Exact nearest-neighbour distances, in any dimension and at any scale. Calls need an open scope.
class Neighbours : public WeightedTree {
 public:
  using WeightedTree::WeightedTree;

  /// The same points and tree, with non-negative weights in input order.
  Neighbours with_weights(std::span<const double> weights) const { return {*this, weights}; }

  /// From each point to its k-th nearest other point, in input order. 1 <= k < n.
  Buffer<double> kth_distances(std::size_t k) const;
  /// From each query to its k-th nearest point. 1 <= k <= n.
  Buffer<double> kth_distances(Points query, std::size_t k) const;

  /// The weight is positive and at most `weight_in(KdTree::kRoot)`. `Ball::rms_distance` needs the moments
  /// that `with_weights` adds, and a weight from 1 to about n, or sums of weighted squares could underflow.
  void measure(Points query, double weight, Ball ball, std::span<double> values) const;
  void measure(const Queries& queries, double weight, Ball ball, std::span<double> values) const;
};

}  // namespace rkpd
