#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "rkpd/points.hpp"
#include "simd/tree.hpp"
#include "support/checks.hpp"
#include "support/memory.hpp"

namespace rkpd {

/// A k-d tree over a copy of the points, in any dimension. Its boxes do not depend on the order of the rows.
class KdTree {
 public:
  using NodeId = std::uint32_t;
  using Node = simd::TreeNode;
  static constexpr NodeId kRoot = 0;
  /// Each axis can be read this many values past its end, so that vector loads need no special last step.
  static constexpr std::size_t kPadding = 16;

  /// Needs at least one point. No leaf is empty. None is above `leaf_size`, even among identical points,
  /// unless its longest side is below `resolution`.
  KdTree(Points points, std::size_t leaf_size, double resolution = 0);

  std::size_t size() const { return rows_.size(); }
  std::size_t dim() const { return dim_; }
  std::size_t node_count() const { return nodes_.size(); }
  const Node& node(NodeId id) const { return nodes_[id]; }
  /// The corners of the tight bounding box of a node's points.
  const double* low(NodeId id) const { return &boxes_[2 * dim_ * id]; }
  const double* high(NodeId id) const { return low(id) + dim_; }
  /// In tree order.
  std::span<const NodeId> leaves() const { return leaves_; }
  /// The input row of each position.
  std::span<const Row> rows() const { return rows_; }
  /// Coordinate j of each position. Axes are `stride()` apart.
  const double* axis(std::size_t j) const { return &coordinates_[j * stride()]; }
  std::size_t stride() const { return size() + kPadding; }

 private:
  class Builder;

  std::size_t dim_;
  Buffer<double> coordinates_;
  Buffer<Row> rows_;
  Buffer<Node> nodes_;
  Buffer<double> boxes_;
  Buffer<NodeId> leaves_;
};

}  // namespace rkpd
