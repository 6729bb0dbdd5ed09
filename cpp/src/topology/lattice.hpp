#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "support/field.hpp"

namespace rkpd::topology {

/// A cube of any dimension. From the high bits down: its tile, the axes that it spans, and the position of
/// its first vertex in the tile. A node is a cell that spans no axis.
using Cell = std::uint64_t;
/// A set of axes, one bit each.
using Axes = unsigned;
/// Twice an axis, plus 1 for the way up.
using Direction = unsigned;

/// The cells of a cubical complex, as tiles whose sides are powers of two, and the moves between them.
/// Tile 0 is empty, and stands for all that the others leave out.
class Lattice {
 public:
  /// `positions` are in tiles, in lexicographic order.
  Lattice(std::size_t dim, const Index& tile_shape, const std::vector<Index>& positions);

  std::size_t dim() const { return dim_; }
  const Index& tile_shape() const { return tile_shape_; }
  std::size_t tile_nodes() const { return std::size_t{1} << node_bits_; }
  std::size_t tile_cells() const { return std::size_t{1} << cell_bits_; }
  std::size_t tiles() const { return positions_.size(); }
  const Index& position(std::size_t tile) const { return positions_[tile]; }
  std::size_t tile_at(const Index& position) const;

  Cell cell(std::size_t tile, Axes axes = 0) const { return tile << cell_bits_ | Cell{axes} << node_bits_; }
  std::size_t tile(Cell cell) const { return cell >> cell_bits_; }
  Axes axes(Cell cell) const { return (cell & (tile_cells() - 1)) >> node_bits_; }
  bool spans(Cell cell, unsigned axis) const { return cell >> (node_bits_ + axis) & 1; }
  /// The first vertex's index within its tile, and within the whole lattice.
  Index local_index(Cell cell) const;
  Index index(Cell cell) const;
  Cell node_at(const Index& index) const;

  /// What a step adds to a cell, modulo 2^64, unless it leaves the tile.
  Cell offset(Direction direction) const { return moves_[direction].offset; }
  /// The parallel cell, one node further on.
  Cell step(Cell cell, Direction direction) const {
    const Move& move = moves_[direction];
    if ((cell & move.mask) != move.last) [[likely]]
      return cell + move.offset;
    return Cell{neighbours_[tile(cell)][direction]} << cell_bits_ | ((cell & (tile_cells() - 1)) ^ move.mask);
  }
  /// The facet or cofacet along an axis that has the same first vertex.
  Cell turn(Cell cell, unsigned axis) const { return cell ^ Cell{1} << (node_bits_ + axis); }
  /// The cell half a step further on: a facet if the cell spans that axis, else a cofacet.
  Cell incident(Cell cell, Direction direction) const {
    const Cell turned = turn(cell, direction / 2);
    return spans(cell, direction / 2) == (direction % 2 == 1) ? step(turned, direction) : turned;
  }
  /// The cell's vertex that is at the far end of the axes in `corner`.
  Cell vertex(Cell cell, Axes corner) const {
    Cell node = cell ^ Cell{axes(cell)} << node_bits_;
    for (; corner != 0; corner &= corner - 1) node = step(node, 2 * std::countr_zero(corner) + 1);
    return node;
  }

  /// The nodes within `radius` steps of the cells' first vertices, each once.
  std::vector<Cell> nodes_near(std::span<const Cell> cells, int radius) const;

 private:
  struct Move {
    Cell mask;    ///< The bits of the axis.
    Cell last;    ///< Their value at the edge of the tile.
    Cell offset;  ///< Modulo 2^64.
  };

  std::size_t dim_;
  Index tile_shape_;
  unsigned node_bits_ = 0;
  unsigned cell_bits_;
  std::array<unsigned, kMaxGridDim> shifts_{};
  std::array<Move, 2 * kMaxGridDim> moves_{};
  std::vector<Index> positions_;
  std::vector<std::array<std::uint32_t, 2 * kMaxGridDim>> neighbours_;
};

inline std::int64_t dot(const Index& a, const Index& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3];
}

/// A grain for `parallel_for`. Large tasks keep threads from waiting for the same fresh huge page.
inline std::size_t task_size(std::size_t count, std::size_t least, std::size_t most) {
  return std::clamp(count / 16, least, most);
}

}  // namespace rkpd::topology
