#include "simd/cells.hpp"

#include "simd/kernels/bytes.hpp"

namespace rkpd::simd {
namespace {

bool copy_values(const double* source, double* target, const Rows& rows, double sign) {
  const std::size_t width = rows.width;
  Mask nan_lanes{};
  bool nan = false;
  for (std::size_t row = 0; row < rows.count; ++row) {
    const double* from = source + rows.from[row];
    double* to = target + rows.to[row];
    const auto copy = [&](std::size_t at) {
      // Short rows defeat the processor's own prefetching. The next tile goes on where these end.
      // NOLINTNEXTLINE(performance-no-int-to-ptr): the address may be past the array.
      __builtin_prefetch(reinterpret_cast<void*>(reinterpret_cast<std::uintptr_t>(from + at) + 8 * width), 0,
                         2);
      const Vector value = load(from + at);
      nan_lanes |= value != value;  // NOLINT(misc-redundant-expression)
      store(to + at, value * sign);
    };
    if (width >= kLanes) {
      for (std::size_t at = 0; at + kLanes < width; at += kLanes) copy(at);
      copy(width - kLanes);
      continue;
    }
    for (std::size_t at = 0; at < width; ++at) {
      nan |= __builtin_isnan(from[at]);
      to[at] = from[at] * sign;
    }
  }
  return nan || any(nan_lanes);
}

void vertices(const double* values, double ceiling, std::uint8_t* cells, std::size_t count) {
  for (std::size_t i = 0; i < count; i += kBytes) {
    const Bytes present = narrow([&](std::size_t at) -> Mask { return load(values + i + at) <= ceiling; });
    put(cells + i, present & splat(kUnmatched));
  }
}

void extrude(const double* face_values, const std::uint8_t* faces, const std::uint8_t* near_wins,
             std::size_t stride, unsigned axis, double* values, std::uint8_t* cells, std::size_t count) {
  const Bytes far_corner = splat(1U << (kCornerShift + axis));
  for (std::size_t i = 0; i < count; i += kBytes) {
    Bytes near_owns = narrow([&](std::size_t at) -> Mask {
      const Vector near = load(face_values + i + at), far = load(face_values + i + at + stride);
      if (values) store(values + i + at, max(near, far));
      return near > far;
    });
    if (near_wins) {
      near_owns |= bytes_at(near_wins + i) & narrow([&](std::size_t at) -> Mask {
                     return load(face_values + i + at) == load(face_values + i + at + stride);
                   });
    }
    const Bytes near = bytes_at(faces + i), far = bytes_at(faces + i + stride);
    const Bytes owner = near_owns ? near : far | far_corner;
    put(cells + i, owner & ((near & far & splat(kUnmatched)) != 0));
  }
}

void match(std::uint8_t* faces, std::uint8_t* cells, unsigned direction, std::size_t count) {
  const unsigned side = 1U << (kCornerShift + direction / 2);
  const Bytes tested = splat(side | kStateMask), wanted = splat((direction % 2 ? side : 0) | kUnmatched);
  const Bytes to_face = splat(kMatched + direction);
  const Bytes to_cell = splat(kMatched + (direction ^ 1));
  for (std::size_t i = 0; i < count; i += kBytes) {
    const Bytes face = bytes_at(faces + i), cell = bytes_at(cells + i);
    const Bytes matched = ((cell & tested) == wanted) & ((face & splat(kStateMask)) == splat(kUnmatched));
    put(faces + i, matched ? to_cell : face);
    put(cells + i, matched ? to_face : cell);
  }
}

template <std::size_t kPiece>
void copy_pieces(const std::uint8_t* source, std::uint8_t* target, Rows rows) {
  for (std::size_t at = 0; at < rows.width; at += kPiece) {
    for (std::size_t row = 0; row < rows.count; ++row)
      __builtin_memcpy(target + rows.to[row] + at, source + rows.from[row] + at, kPiece);
  }
}

void copy_cells(const std::uint8_t* source, std::uint8_t* target, const Rows& rows) {
  if (rows.width % 64 == 0) return copy_pieces<64>(source, target, rows);
  if (rows.width % 16 == 0) return copy_pieces<16>(source, target, rows);
  copy_pieces<8>(source, target, rows);
}

void mark_exits(std::uint8_t* cells, const std::uint8_t* exits, std::size_t dim, std::size_t count) {
  for (std::size_t i = 0; i < count; i += kBytes) {
    const Bytes cell = bytes_at(cells + i);
    Bytes leaves{};
    for (std::size_t axis = 0; axis < dim; ++axis) leaves |= cell == bytes_at(exits + axis * count + i);
    put(cells + i, cell | (leaves & splat(kLeavesTile)));
  }
}

std::size_t unmatched(const std::uint8_t* cells, std::size_t count, std::uint32_t* positions,
                      std::uint32_t first_id, std::uint32_t* first_ids) {
  // Empty groups are passed over without a branch.
  std::uint64_t masks[kMaxTileNodes / kCellGroup], occupied = 0;
  for (std::size_t group = 0; group < count / kCellGroup; ++group) {
    std::uint64_t bits = 0;
    for (std::size_t at = 0; at < kCellGroup; at += kBytes) {
      const Bytes state = bytes_at(cells + group * kCellGroup + at) & splat(kStateMask);
      bits |= std::uint64_t{lane_bits(state == splat(kUnmatched))} << at;
    }
    masks[group] = bits;
    occupied |= std::uint64_t{bits != 0} << group;
  }
  __builtin_memset(first_ids, 0, count / kCellGroup * sizeof *first_ids);
  std::size_t found = 0;
  for (; occupied != 0; occupied &= occupied - 1) {
    const int group = __builtin_ctzll(occupied);
    std::uint64_t bits = masks[group];
    first_ids[group] = first_id + found;
    std::uint32_t* next = positions + found;
    found += __builtin_popcountll(bits);
    // Writing a few too many costs less than a mispredicted exit.
    do {
      for (int burst = 0; burst < 4; ++burst, bits &= bits - 1)
        *next++ = group * kCellGroup + __builtin_ctzll(bits | 1ULL << 63);
    } while (bits != 0);
  }
  return found;
}

}  // namespace

template <Isa>
const CellKernels& CellKernels::built_for() {
  static constexpr CellKernels kTable{simd::copy_values, simd::vertices,   simd::extrude,  simd::match,
                                      simd::copy_cells,  simd::mark_exits, simd::unmatched};
  return kTable;
}
template const CellKernels& CellKernels::built_for<kIsa>();

}  // namespace rkpd::simd
