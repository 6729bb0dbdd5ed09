#pragma once

#include <cstddef>
#include <memory>
#include <stdexcept>
#include <vector>

#include "support/field.hpp"
#include "topology/lattice.hpp"

namespace rkpd::topology {

/// A dense array in C order.
struct ArrayView {
  const double* values;
  std::size_t dim;
  Index shape;
};

/// Thrown on reading a NaN, which saves a pass over the values to look for one.
struct FoundNan : std::invalid_argument {
  FoundNan() : std::invalid_argument("the function is NaN on the grid; rescale the points") {}
};

/// Where the rows of a box start, in an array that holds it.
void row_starts(std::size_t dim, const Index& box, const Index& array, const Index& corner,
                std::vector<std::size_t>& starts);

/// The heights of a lattice's nodes. A cell enters at the height of its highest vertex. It is a view of an
/// array or a field, negated for superlevel sets. The nodes where a density is 0 never enter.
class Filtration {
 public:
  /// One tile's heights, with a margin of one node on each side. NaN marks what lies outside.
  struct Block {
    Index shape{};
    double* heights = nullptr;
    std::vector<std::size_t> from, to;
  };

  /// If `framed`, a layer of nodes at minus infinity surrounds the array.
  Filtration(const ArrayView& array, double sign, bool framed);
  explicit Filtration(const Field& field);

  const Lattice& lattice() const { return *lattice_; }
  const std::shared_ptr<const Lattice>& shared_lattice() const { return lattice_; }
  /// The greatest height that enters.
  double ceiling() const;
  /// The part of a tile that can hold nodes, which is less than all of it at the far sides of an array.
  /// Its rows are a multiple of 8 long.
  Index extent(std::size_t tile) const;

  /// Fills the start of `block.heights`, up to `block.shape`.
  void read(std::size_t tile, Block& block) const;
  /// Infinite outside the values. Not for a framed array.
  double height(Cell node) const;

 private:
  void tile_array();
  bool is_empty(const Index& position, const Index& tile_shape) const;
  void read_array(std::size_t tile, Block& block) const;
  void read_tiles(std::size_t tile, Block& block) const;
  void copy(const double* values, const Index& start, Block& block) const;

  ArrayView array_;  ///< The whole array, or the first of the tiles.
  double sign_;
  bool is_density_ = false;
  bool is_tiled_ = false;
  std::int64_t frame_ = 0;
  std::shared_ptr<const Lattice> lattice_;
};

/// Whether a field is cut into the tiles that its lattice has. If not, it is one dense tile.
bool is_tiled(const Field& field);

}  // namespace rkpd::topology
