#pragma once

#include <cstddef>
#include <limits>
#include <span>
#include <vector>

#include "simd/ball.hpp"
#include "spatial/weighted_tree.hpp"

namespace rkpd {

/// The nodes of a tree that lie inside some balls, and those that their rims may cross. Nodes with no weight
/// are left out.
class Rim {
 public:
  struct Node {
    simd::Range distances2;  ///< From the balls' centres.
    KdTree::NodeId id;
    bool is_bead;  ///< Its first point stands for all of them.
  };

  explicit Rim(const WeightedTree& cloud) : cloud_(cloud), tree_(cloud.tree()) {}

  /// Begins with the root, for balls whose centres lie in the box from `low` to `high`.
  void start(const double* low, const double* high);
  /// Sorts the crossed nodes by a narrower range of radii, and opens those of more than `largest` points.
  /// Gives up, with false, once `points()` passes the budget.
  bool refine(simd::Range radii2, std::size_t largest,
              std::size_t budget = std::numeric_limits<std::size_t>::max());

  std::span<const KdTree::NodeId> inside() const { return inside_; }
  double inside_weight() const { return inside_weight_; }
  std::span<const Node> crossed() const { return crossed_; }
  /// In the runs of the crossed nodes.
  std::size_t points() const { return points_; }
  simd::Run run_of(const Node& node) const {
    const KdTree::Node& own = tree_.node(node.id);
    return {own.begin, node.is_bead ? own.begin + 1 : own.end};
  }
  /// Writes the weight of each point of the crossed nodes' runs, side by side.
  void copy_weights(double* weights) const;

 private:
  Node node_of(KdTree::NodeId id) const;
  void visit(const Node& node);

  const WeightedTree& cloud_;
  const KdTree& tree_;
  const double *low_ = nullptr, *high_ = nullptr;
  simd::Range radii2_{};
  std::size_t largest_ = 0, budget_ = 0, points_ = 0;
  std::vector<Node> crossed_, coarser_;
  std::vector<KdTree::NodeId> inside_;
  double inside_weight_ = 0;
};

}  // namespace rkpd
