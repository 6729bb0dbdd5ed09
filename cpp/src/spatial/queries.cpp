#include "spatial/queries.hpp"

#include <algorithm>
#include <bit>

#include "simd/tree.hpp"

namespace rkpd {

void Packets::load(const Queries& queries, const Queries::Block& block) {
  indices_.clear();
  queries.add_to(block, *this);
  for (std::size_t i = size(); i % simd::kPacket != 0; ++i) {
    for (std::size_t j = 0; j < dim_ * simd::kPacket; j += simd::kPacket) {
      coordinates_[place(i) + j] = coordinates_[place(i - 1) + j];
    }
  }
}

std::span<const double> Packets::query(std::size_t i) {
  for (std::size_t j = 0; j < dim_; ++j) query_[j] = (*this)[i][j * simd::kPacket];
  return query_;
}

std::size_t Queries::Block::size() const {
  std::size_t size = 1;
  for (std::size_t j = 0; j < kMaxGridDim; ++j) size *= end[j] - begin[j];
  return size;
}

std::vector<Queries::Block> Queries::blocks(std::size_t size) const {
  std::vector<Block> done, open{root()};
  while (!open.empty()) {
    const Block block = open.back();
    open.pop_back();
    if (block.size() <= size) {
      done.push_back(block);
    } else {
      const auto [first, second] = split(block);
      open.insert(open.end(), {second, first});
    }
  }
  return done;
}

Queries::Block TreeQueries::block_of(KdTree::NodeId id) const {
  return {.begin = {tree_.node(id).begin, 0, 0, 0}, .end = {tree_.node(id).end, 1, 1, 1}, .node = id};
}

Queries::Block TreeQueries::root() const { return block_of(KdTree::kRoot); }

std::pair<Queries::Block, Queries::Block> TreeQueries::split(const Block& block) const {
  const KdTree::Node& node = tree_.node(block.node);
  if (!node.is_leaf()) return {block_of(node.left), block_of(node.right)};
  Block first = block, second = block;
  first.end[0] = second.begin[0] = block.begin[0] + std::bit_floor(block.size() - 1);
  return {first, second};
}

void TreeQueries::bound(const Block& block, double* box) const {
  if (block.size() == tree_.node(block.node).size()) {
    std::copy_n(tree_.low(block.node), 2 * tree_.dim(), box);
  } else {
    simd::kernels<simd::TreeKernels>().bound(tree_.axis(0) + block.begin[0], tree_.stride(), tree_.dim(),
                                             block.size(), box);
  }
}

void TreeQueries::add_to(const Block& block, Packets& packets) const {
  for (Row i = block.begin[0]; i < block.end[0]; ++i) {
    packets.add(tree_.rows()[i], [&](std::size_t j) { return tree_.axis(j)[i]; });
  }
}

Queries::Block GridQueries::root() const {
  Block block;
  for (std::size_t j = 0; j < axes_.size(); ++j) block.end[j] = axes_[j].size();
  return block;
}

// Cuts the longest side. A cut at a power of two leaves whole packets.
std::pair<Queries::Block, Queries::Block> GridQueries::split(const Block& block) const {
  const auto side = [&](std::size_t j) {
    return block.end[j] - block.begin[j] > 1 ? axes_[j][block.end[j] - 1] - axes_[j][block.begin[j]] : -1;
  };
  std::size_t longest = 0;
  for (std::size_t j = 1; j < axes_.size(); ++j) longest = side(j) > side(longest) ? j : longest;
  const std::size_t count = block.end[longest] - block.begin[longest];
  Block first = block, second = block;
  first.end[longest] = second.begin[longest] = block.begin[longest] + std::bit_floor(count * 3 / 4);
  return {first, second};
}

void GridQueries::bound(const Block& block, double* box) const {
  for (std::size_t j = 0; j < axes_.size(); ++j) {
    box[j] = axes_[j][block.begin[j]];
    box[axes_.size() + j] = axes_[j][block.end[j] - 1];
  }
}

void GridQueries::add_to(const Block& block, Packets& packets) const {
  const std::size_t size = block.size(), dim = axes_.size();
  if (size > simd::kPacket) {
    const auto [first, second] = split(block);
    add_to(first, packets);
    return add_to(second, packets);
  }
  auto node = block.begin;
  for (std::size_t i = 0; i < size; ++i) {
    std::size_t index = 0;
    for (std::size_t j = 0; j < dim; ++j) index = index * axes_[j].size() + node[j];
    packets.add(index, [&](std::size_t j) { return axes_[j][node[j]]; });
    for (std::size_t j = dim; j-- > 0;) {
      if (++node[j] < block.end[j]) break;
      node[j] = block.begin[j];
    }
  }
}

}  // namespace rkpd
