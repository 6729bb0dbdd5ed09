#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "rkpd/points.hpp"
#include "simd/nearest.hpp"
#include "spatial/kd_tree.hpp"

namespace rkpd {

/// With their mean, this is all that a sum of squared distances needs of a group of points.
struct Moments {
  double weight = 0;
  double scatter = 0;  ///< The weighted sum of squared distances from the mean.

  /// The weighted sum of squared distances from a place that is `offset(j)` from the mean.
  template <class Offset>
  double about(std::size_t dim, const Offset& offset) const {
    double distance2 = 0;
    for (std::size_t j = 0; j < dim; ++j) distance2 += offset(j) * offset(j);
    return scatter + weight * distance2;
  }

  /// Takes in a group of positive weight whose mean has the coordinates `other_mean(j)`, and moves `mean`.
  /// This is Chan, Golub and LeVeque's update, in which nothing cancels.
  template <class Mean>
  void pool(std::span<double> mean, Moments other, const Mean& other_mean) {
    const double share = other.weight / (weight + other.weight);
    double gap2 = 0;
    for (std::size_t j = 0; j < mean.size(); ++j) {
      const double gap = other_mean(j) - mean[j];
      mean[j] += share * gap;
      gap2 += gap * gap;
    }
    scatter += other.scatter + weight * share * gap2;
    weight += other.weight;
  }
};

/// A k-d tree with a weight on each point. Copies share the tree.
class WeightedTree {
 public:
  /// A few vectors of points, which take about as long to read as a step through the tree.
  static constexpr std::size_t kLeafSize = 24;

  /// Needs at least one point. Each weighs 1, and the nodes have no moments.
  explicit WeightedTree(Points points, std::size_t leaf_size = kLeafSize);
  /// The same tree, with the moments of these non-negative weights, which are in input order.
  WeightedTree(const WeightedTree& other, std::span<const double> weights);

  const KdTree& tree() const { return *tree_; }
  bool has_unit_weights() const { return weights_.empty(); }
  Buffer<double> weights_in_input_order() const;
  /// In tree order.
  simd::Columns columns() const;
  double weight_at(Row position) const { return weights_.empty() ? 1 : weights_[position]; }
  double weight_in(KdTree::NodeId id) const {
    return weights_.empty() ? tree_->node(id).size() : moments_[id].weight;
  }
  double mean_weight() const { return weight_in(KdTree::kRoot) / tree_->size(); }

  Moments moments(KdTree::NodeId id) const { return moments_[id]; }
  /// Coordinate j of a node's mean, less `origin`. It keeps its digits in a cloud that lies far from 0.
  double mean(KdTree::NodeId id, std::size_t j, double origin) const {
    return tree_->low(id)[j] - origin + means_[id * tree_->dim() + j];
  }
  double moment_about(KdTree::NodeId id, const double* place) const {
    return moments_[id].about(tree_->dim(), [&](std::size_t j) { return mean(id, j, place[j]); });
  }

 private:
  void sum_node(KdTree::NodeId id);

  std::shared_ptr<const KdTree> tree_;
  Buffer<double> weights_;  // In tree order, and padded as an axis is. Empty if all are 1.
  Buffer<Moments> moments_;
  Buffer<double> means_;  // From each node's low corner.
};

}  // namespace rkpd
