#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

#include "spatial/kd_tree.hpp"
#include "support/field.hpp"
#include "support/parallel.hpp"

namespace rkpd {

/// An axis-aligned box in the dimensions that grids have.
struct Box {
  std::size_t dim = 0;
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

  /// The box around both.
  Box with(const Box& other) const {
    Box box{dim};
    for (std::size_t axis = 0; axis < dim; ++axis) {
      box.low[axis] = std::min(low[axis], other.low[axis]);
      box.high[axis] = std::max(high[axis], other.high[axis]);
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

/// The box around at least one point, whose coordinates are coordinate(row, axis).
template <class Coordinate>
Box bounds(std::size_t dim, std::span<const Row> rows, const Coordinate& coordinate) {
  const auto boxes = parallel_map(rows.size(), kCheapGrain / 2, [&](std::size_t begin, std::size_t end) {
    Box box{dim};
    for (std::size_t axis = 0; axis < dim; ++axis) {
      double low = coordinate(rows[begin], axis), high = low;
      for (const Row row : rows.subspan(begin, end - begin)) {
        low = std::min(low, coordinate(row, axis));
        high = std::max(high, coordinate(row, axis));
      }
      box.low[axis] = low;
      box.high[axis] = high;
    }
    return box;
  });
  return std::accumulate(boxes.begin(), boxes.end(), boxes.front(), std::mem_fn(&Box::with));
}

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
