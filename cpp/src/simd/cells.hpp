#pragma once

#include <cstddef>
#include <cstdint>

#include "simd/dispatch.hpp"

namespace rkpd::simd {

/// While a gradient is built, a cell is one byte, whose low half is its state. The high half of an unmatched
/// cell is the corner of its owner, the vertex that enters last: bit j is set at the far end of axis j.
inline constexpr std::uint8_t kAbsent = 0;
inline constexpr std::uint8_t kUnmatched = 1;
inline constexpr std::uint8_t kMatched = 2;  ///< Plus the direction of the partner.
inline constexpr std::uint8_t kStateMask = 0x0F;
inline constexpr int kCornerShift = 4;

/// In a finished gradient, the high half of a matched vertex or top cell tells if its path leaves the tile.
inline constexpr std::uint8_t kLeavesTile = 0x10;

/// The kernels work in whole groups of this many cells, so their arrays need that much slack.
inline constexpr std::size_t kCellGroup = 64;
/// A tile's working arrays then stay in the second-level cache, and its groups fit one word of bits.
inline constexpr std::size_t kMaxTileNodes = 4096;

/// Rows of `width` items, which start at `from[i]` in the source and at `to[i]` in the target.
struct Rows {
  const std::size_t* from;
  const std::size_t* to;
  std::size_t count;
  std::size_t width;
};

/// The steps of a discrete gradient, each on a flat run of cells of one orientation.
struct CellKernels {
  /// Copies values times `sign`, and tells whether one was NaN.
  bool (*copy_values)(const double* source, double* target, const Rows& rows, double sign);
  /// A vertex is present if its value is at most `ceiling`.
  void (*vertices)(const double* values, double ceiling, std::uint8_t* cells, std::size_t count);
  /// The cells that join each face to the one `stride` further on. The far face owns a cell in a tie, unless
  /// the byte in `near_wins` is set. That array and `values` may be null.
  void (*extrude)(const double* face_values, const std::uint8_t* faces, const std::uint8_t* near_wins,
                  std::size_t stride, unsigned axis, double* values, std::uint8_t* cells, std::size_t count);
  /// Matches each cell with the face beside it in the arrays, which is its facet in `direction`, if both
  /// are unmatched and have the same owner.
  void (*match)(std::uint8_t* faces, std::uint8_t* cells, unsigned direction, std::size_t count);
  /// Copies rows whose width is a multiple of 8.
  void (*copy_cells)(const std::uint8_t* source, std::uint8_t* target, const Rows& rows);
  /// Sets `kLeavesTile` on the cells whose state is that in one of `dim` arrays of `count` exits.
  void (*mark_exits)(std::uint8_t* cells, const std::uint8_t* exits, std::size_t dim, std::size_t count);
  /// Writes the positions of a tile's unmatched cells in order, and returns their number. Also writes, for
  /// each group that has any, `first_id` plus the number before it.
  std::size_t (*unmatched)(const std::uint8_t* cells, std::size_t count, std::uint32_t* positions,
                           std::uint32_t first_id, std::uint32_t* first_ids);

  template <Isa>
  static const CellKernels& built_for();
};

}  // namespace rkpd::simd
