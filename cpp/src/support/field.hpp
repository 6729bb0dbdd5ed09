#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "rkpd/grid.hpp"
#include "support/memory.hpp"

namespace rkpd {

inline constexpr double kMaxNodes = 2e9;

/// One entry for each axis. Those past the dimension are 0 in a position and 1 in a shape.
using Index = std::array<std::int64_t, kMaxGridDim>;
using Location = std::array<double, kMaxGridDim>;

inline std::size_t volume(const Index& shape) { return shape[0] * shape[1] * shape[2] * shape[3]; }

/// The strides of an array in C order.
inline Index strides_of(const Index& shape) {
  return {shape[1] * shape[2] * shape[3], shape[2] * shape[3], shape[3], 1};
}

/// Calls visit(index) for each index from `first` to `last`, both included, in C order.
template <class Visit>
void for_each_between(const Index& first, const Index& last, const Visit& visit) {
  Index i;
  for (i[0] = first[0]; i[0] <= last[0]; ++i[0])
    for (i[1] = first[1]; i[1] <= last[1]; ++i[1])
      for (i[2] = first[2]; i[2] <= last[2]; ++i[2])
        for (i[3] = first[3]; i[3] <= last[3]; ++i[3]) visit(i);
}

template <class Visit>
void for_each_below(const Index& shape, const Visit& visit) {
  for_each_between({}, {shape[0] - 1, shape[1] - 1, shape[2] - 1, shape[3] - 1}, visit);
}

/// A function's values on a block-sparse grid: what the density layer hands to the topology layer.
/// A dense grid is one tile of any shape. Otherwise each tile is a cube of side `tile_side(dim)`.
struct Field {
  struct Tile {
    Index position;  ///< In tiles, from 0 to 2^40. Tiles whose positions touch are neighbours.
    Location lower;  ///< The first node, in data coordinates.
  };

  std::size_t dim = 0;
  Index tile_shape{1, 1, 1, 1};
  /// Node i of axis j of a tile is at `lower[j] + offsets[j][i]`.
  std::array<std::vector<double>, kMaxGridDim> offsets;
  std::vector<Tile> tiles;  ///< In lexicographic order of position.
  Buffer<double> values;    ///< Tile after tile, each in C order.

  /// A density is filtered by superlevel sets and is never negative. All of space that the tiles leave
  /// out is at level 0, where every class dies. Any other field is dense, and filtered by sublevel sets.
  bool is_density = false;
  /// The evaluation error: shorter bars are dropped. In a density, lower values are stored as 0.
  double error = 0;
  /// Higher values of a sublevel field lie in large cells, whose staircases make false bars. A bar born at b
  /// above this level is dropped if it is shorter than (b - coarse_above) / 10. They reach 0.07 b.
  double coarse_above = std::numeric_limits<double>::infinity();

  std::size_t tile_size() const { return volume(tile_shape); }
};

constexpr std::int64_t tile_side(std::size_t dim) {
  return dim == 1 ? 256 : dim == 2 ? 64 : dim == 3 ? 16 : 8;
}

/// Throws std::length_error unless the values of this many nodes fit in memory.
void require_grid_memory(std::size_t nodes);

/// One tile that covers the grid, with its values unset.
Field dense_field(const Grid& grid);

}  // namespace rkpd
