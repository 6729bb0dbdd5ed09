#include "topology/lattice.hpp"

#include <algorithm>
#include <utility>

#include "support/parallel.hpp"
#include "topology/node_map.hpp"

namespace rkpd::topology {

Lattice::Lattice(std::size_t dim, const Index& tile_shape, const std::vector<Index>& positions)
    : dim_(dim), tile_shape_(tile_shape), positions_(1), neighbours_(positions.size() + 1) {
  for (std::size_t axis = dim; axis-- > 0;) {
    const auto side = static_cast<Cell>(tile_shape[axis]);
    const Cell stride = Cell{1} << node_bits_, mask = (side - 1) * stride;
    moves_[2 * axis] = {mask, 0, -stride};
    moves_[2 * axis + 1] = {mask, mask, stride};
    shifts_[axis] = node_bits_;
    node_bits_ += std::countr_zero(side);
  }
  cell_bits_ = node_bits_ + dim;
  positions_.insert(positions_.end(), positions.begin(), positions.end());
  parallel_for(positions.size(), 4096, [&](std::size_t begin, std::size_t end) {
    for (std::size_t tile = begin + 1; tile <= end; ++tile) {
      for (Direction direction = 0; direction < 2 * dim; ++direction) {
        Index beside = positions_[tile];
        beside[direction / 2] += direction % 2 ? 1 : -1;
        neighbours_[tile][direction] = tile_at(beside);
      }
    }
  });
}

std::size_t Lattice::tile_at(const Index& position) const {
  const auto found = std::lower_bound(positions_.begin() + 1, positions_.end(), position);
  return found != positions_.end() && *found == position ? found - positions_.begin() : 0;
}

Index Lattice::local_index(Cell cell) const {
  Index index{};
  for (std::size_t axis = 0; axis < dim_; ++axis)
    index[axis] = cell >> shifts_[axis] & (tile_shape_[axis] - 1);
  return index;
}

Index Lattice::index(Cell cell) const {
  Index index = local_index(cell);
  for (std::size_t axis = 0; axis < dim_; ++axis)
    index[axis] += position(tile(cell))[axis] * tile_shape_[axis];
  return index;
}

Cell Lattice::node_at(const Index& index) const {
  Index position{};
  Cell local = 0;
  for (std::size_t axis = 0; axis < dim_; ++axis) {
    position[axis] = index[axis] >> std::countr_zero(static_cast<Cell>(tile_shape_[axis]));
    local |= (index[axis] & (tile_shape_[axis] - 1)) << shifts_[axis];
  }
  return cell(tile_at(position)) | local;
}

std::vector<Cell> Lattice::nodes_near(std::span<const Cell> cells, int radius) const {
  NodeMap<char> seen(*this, 0);
  std::vector<Cell> nodes;
  const auto add = [&](Cell node) {
    if (tile(node) != 0 && !std::exchange(seen[node], 1)) nodes.push_back(node);
  };
  for (const Cell cell : cells) add(vertex(cell, 0));
  for (std::size_t next = 0; radius > 0; --radius) {
    checkpoint();
    for (const std::size_t end = nodes.size(); next < end; ++next) {
      for (Direction direction = 0; direction < 2 * dim_; ++direction) add(step(nodes[next], direction));
    }
  }
  return nodes;
}

}  // namespace rkpd::topology
