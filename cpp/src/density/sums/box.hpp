#pragma once

#include <algorithm>
#include <cstddef>

#include "spatial/kd_tree.hpp"
#include "support/field.hpp"

namespace rkpd {

/// An axis-aligned box in the dimensions that grids have.
struct Box {
  std::size_t dim;
  Location low{};
  Location high{};

  static Box of(const KdTree& tree, KdTree::NodeId id) {
    Box box{tree.dim()};
    for (std::size_t axis = 0; axis < box.dim; ++axis) {
      box.low[axis] = tree.low(id)[axis];
      box.high[axis] = tree.high(id)[axis];
    }
    return box;
  }

  double side(std::size_t axis) const { return high[axis] - low[axis]; }

  double longest_side() const {
    double longest = 0;
    for (std::size_t axis = 0; axis < dim; ++axis) longest = std::max(longest, side(axis));
    return longest;
  }

  Box widened(double margin) const {
    Box box = *this;
    for (std::size_t axis = 0; axis < dim; ++axis) {
      box.low[axis] -= margin;
      box.high[axis] += margin;
    }
    return box;
  }

  /// The common part, which may be empty.
  Box within(const Box& other) const {
    Box box{dim};
    for (std::size_t axis = 0; axis < dim; ++axis) {
      box.low[axis] = std::max(low[axis], other.low[axis]);
      box.high[axis] = std::min(high[axis], other.high[axis]);
    }
    return box;
  }

  bool empty() const {
    for (std::size_t axis = 0; axis < dim; ++axis) {
      if (low[axis] > high[axis]) return true;
    }
    return false;
  }

  bool operator==(const Box&) const = default;
};

/// Calls visit(node, its box) on nodes that between them hold every point in `region`. Each lies inside the
/// region, or is a leaf, or is no longer than `resolution`.
template <class Visit>
void for_nodes_in(const KdTree& tree, const Box& region, double resolution, const Visit& visit,
                  KdTree::NodeId id = KdTree::kRoot) {
  const Box box = Box::of(tree, id), common = box.within(region);
  if (common.empty()) return;
  const KdTree::Node& node = tree.node(id);
  if (node.is_leaf() || common == box || box.longest_side() <= resolution) return visit(node, box);
  for_nodes_in(tree, region, resolution, visit, node.left);
  for_nodes_in(tree, region, resolution, visit, node.right);
}

}  // namespace rkpd
