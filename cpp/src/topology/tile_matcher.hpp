#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "simd/cells.hpp"
#include "topology/filtration.hpp"

namespace rkpd::topology {

/// Which of two neighbouring vertices of equal height enters first.
enum class Ties {
  /// The first in C order. The search for a loop relies on this.
  in_order,
  /// The one nearer the middle of its tile. Paths on a plateau then stay in their tile. In order, those on a
  /// ragged plateau fan out over the whole array, and a volume takes time n^(5/3).
  from_middle,
};

/// Finds the gradient in one tile after another. Robins, Wood and Sheppard (2011) match each vertex's cells
/// by priority queue. Here they are matched one direction at a time, which is as valid, leaves hardly more
/// cells over, and runs on whole vectors of cells without a branch.
class TileMatcher {
 public:
  TileMatcher(const Filtration& filtration, Ties ties);

  void match(std::size_t tile);
  /// Writes the states of the tile's cells that span `axes`.
  void copy_states(Axes axes, std::uint8_t* states) const;
  /// The height at a corner of the cell whose first vertex is at `position` in the tile.
  double height(std::size_t position, Axes corner) const {
    const std::size_t row = position >> width_bits_, column = position - (row << width_bits_);
    return block_.heights[block_row_of_[row] + column + corner_offsets_[corner]];
  }

 private:
  std::uint8_t* cells(Axes axes) const { return &cells_[axes * pitch_]; }
  void list_exits();
  void reshape(const Index& extent);
  void mark_near_wins(unsigned axis);
  void extrude(Axes axes, unsigned limit, double* values);

  const simd::CellKernels& kernels_ = simd::kernels<simd::CellKernels>();
  const Filtration& filtration_;
  const Lattice& lattice_;
  unsigned dim_;
  int width_bits_;
  Ties ties_;
  Buffer<std::uint8_t> exits_;  ///< For each axis and node, the state that would lead out of the tile.

  // A block is a tile's extent with its margin.
  Index extent_{}, strides_{};
  std::size_t size_ = 0;
  std::vector<std::size_t> block_rows_, tile_rows_;  ///< Of the extent.
  std::vector<std::size_t> block_row_of_;            ///< For each row of a whole tile.
  std::array<std::size_t, 1U << kMaxGridDim> corner_offsets_{};
  std::array<Buffer<std::uint8_t>, kMaxGridDim> near_wins_;  ///< For each axis; empty if ties go in order.

  // A block of heights for each dimension of cell, and of states for each orientation, `pitch_` apart.
  std::size_t pitch_ = 0;
  Filtration::Block block_;
  std::uint8_t* cells_;
  std::vector<double> height_storage_;
  std::vector<std::uint8_t> cell_storage_;
};

}  // namespace rkpd::topology
