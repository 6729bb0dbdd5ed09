#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "rkpd/grid.hpp"
#include "simd/nearest.hpp"
#include "spatial/kd_tree.hpp"

namespace rkpd {

class Packets;

/// Query points that can be halved again and again into compact blocks.
class Queries {
 public:
  struct Block {
    std::array<Row, kMaxGridDim> begin{0, 0, 0, 0}, end{1, 1, 1, 1};
    KdTree::NodeId node = KdTree::kRoot;

    std::size_t size() const;
  };

  virtual ~Queries() = default;

  virtual Block root() const = 0;
  /// Of a block with several queries.
  virtual std::pair<Block, Block> split(const Block& block) const = 0;
  /// The low corner of the block's box, then the high one.
  virtual void bound(const Block& block, double* box) const = 0;
  /// Adds the block's queries so that those of a packet are close together.
  virtual void add_to(const Block& block, Packets& packets) const = 0;

  /// Blocks of at most `size` queries that cover them all.
  std::vector<Block> blocks(std::size_t size) const;
};

/// Queries in the layout of the vector kernels.
class Packets {
 public:
  explicit Packets(std::size_t dim) : dim_(dim), query_(dim) {}

  /// Replaces the contents. Spare lanes of the last packet repeat the last query.
  void load(const Queries& queries, const Queries::Block& block);

  std::size_t size() const { return indices_.size(); }
  /// Where the result of the i-th query belongs.
  std::size_t index(std::size_t i) const { return indices_[i]; }
  /// The i-th query, whose axes are kPacket apart. At a multiple of kPacket, it starts a packet.
  const double* operator[](std::size_t i) const { return &coordinates_[place(i)]; }
  /// The same with its axes side by side, until the next call.
  std::span<const double> query(std::size_t i);

  template <class Coordinate>
  void add(std::size_t index, const Coordinate& coordinate) {
    const std::size_t first = place(size());
    if (first == coordinates_.size()) coordinates_.resize(first + dim_ * simd::kPacket);
    for (std::size_t j = 0; j < dim_; ++j) coordinates_[first + j * simd::kPacket] = coordinate(j);
    indices_.push_back(index);
  }

 private:
  std::size_t place(std::size_t i) const { return (i - i % simd::kPacket) * dim_ + i % simd::kPacket; }

  std::size_t dim_;
  Buffer<double> coordinates_;
  Buffer<std::size_t> indices_;
  std::vector<double> query_;
};

/// The points of a tree, which must outlive this. Results are in the order of the input rows.
class TreeQueries : public Queries {
 public:
  explicit TreeQueries(const KdTree& tree) : tree_(tree) {}

  Block root() const override;
  std::pair<Block, Block> split(const Block& block) const override;
  void bound(const Block& block, double* box) const override;
  void add_to(const Block& block, Packets& packets) const override;

 private:
  Block block_of(KdTree::NodeId id) const;

  const KdTree& tree_;
};

/// The coordinates of a grid's nodes along each axis, in increasing order.
using GridAxes = std::vector<std::vector<double>>;

/// The nodes of a grid. Results are in C order.
class GridQueries : public Queries {
 public:
  explicit GridQueries(GridAxes axes) : axes_(std::move(axes)) {}

  Block root() const override;
  std::pair<Block, Block> split(const Block& block) const override;
  void bound(const Block& block, double* box) const override;
  void add_to(const Block& block, Packets& packets) const override;

 private:
  GridAxes axes_;
};

}  // namespace rkpd
