#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "rkpd/points.hpp"
#include "spatial/kd_tree.hpp"
#include "spatial/queries.hpp"

namespace rkpd {

/// What to report of the smallest ball about a query that holds a given weight of points.
enum class Ball {
  radius,        ///< With unit weights, the distance to the k-th nearest point.
  rms_distance,  ///< The distance to measure. Points on the rim count in part.
};

/// Exact nearest-neighbour distances, in any dimension and at any scale. Calls need an open scope.
class Neighbours {
 public:
  /// Needs at least one point. Each weighs 1.
  explicit Neighbours(Points points);

  /// The same points and tree, with non-negative weights in input order.
  Neighbours with_weights(std::span<const double> weights) const;

  /// From each point to its k-th nearest other point, in input order. 1 <= k < n.
  Buffer<double> kth_distances(std::size_t k) const;
  /// From each query to its k-th nearest point. 1 <= k <= n.
  Buffer<double> kth_distances(Points query, std::size_t k) const;

  /// The weight is positive and at most `weight_in(KdTree::kRoot)`.
  void measure(Points query, double weight, Ball ball, std::span<double> values) const;
  void measure(const Queries& queries, double weight, Ball ball, std::span<double> values) const;

  const KdTree& tree() const { return *tree_; }
  double weight_at(Row position) const { return weights_.empty() ? 1 : weights_[position]; }
  double weight_in(KdTree::NodeId id) const {
    return weights_.empty() ? tree_->node(id).size() : node_weights_[id];
  }

 private:
  explicit Neighbours(std::shared_ptr<const KdTree> tree) : tree_(std::move(tree)) {}

  void search(const Queries& queries, double weight, Ball ball, std::span<double> values) const;
  void search_rescaled(const Queries& queries, double weight, Ball ball, bool large,
                       std::span<double> values) const;

  std::shared_ptr<const KdTree> tree_;
  Buffer<double> weights_;  // In tree order. Empty if all are 1.
  Buffer<double> node_weights_;
};

}  // namespace rkpd
