#pragma once

#include <array>
#include <cstdint>
#include <limits>

#include "simd/cells.hpp"
#include "topology/filtration.hpp"
#include "topology/tile_matcher.hpp"

namespace rkpd::topology {

/// The number of a critical cell among those of its dimension, in the order of the lattice.
using Id = std::uint32_t;
inline constexpr Id kNoCell = std::numeric_limits<Id>::max();

/// A cell that the gradient leaves unmatched, and the corner of its highest vertex.
struct CriticalCell {
  Cell cell : 60;
  Cell corner : 4;

  bool operator==(const CriticalCell&) const = default;
};

template <class T>
using PerDimension = std::array<Buffer<T>, kMaxGridDim + 1>;

/// A discrete gradient (Forman, 1998): nearly every cell is matched with a facet or cofacet that enters with
/// the same vertex, and such a pair changes no homology.
class Gradient {
 public:
  Gradient(const Filtration& filtration, Ties ties);

  const Lattice& lattice() const { return *lattice_; }

  class State {
   public:
    explicit State(std::uint8_t byte) : byte_(byte) {}
    bool is_critical() const { return byte_ >= kCritical; }
    /// Only known for vertices and top cells.
    bool leaves_tile() const { return byte_ / simd::kLeavesTile == 1; }
    bool is_matched() const { return static_cast<std::int8_t>(byte_) >= simd::kMatched; }
    Direction partner() const { return (byte_ & simd::kStateMask) - Direction{simd::kMatched}; }

    /// A critical cell's number within its group of `kCellGroup` cells.
    unsigned rank() const { return byte_ - kCritical; }
    static std::uint8_t critical(unsigned rank) { return kCritical + rank; }

   private:
    static constexpr std::uint8_t kCritical = 0x80;
    std::uint8_t byte_;
  };

  State state(Cell cell) const { return State(states_[cell]); }
  /// The next vertex or top cell on a path, or the same one where the path ends or leaves the tile.
  Cell next_in_tile(Cell cell) const { return cell + offsets_[states_[cell]]; }
  /// Meaningless unless the cell is critical.
  Id id(Cell critical) const { return first_ids_[critical / simd::kCellGroup] + state(critical).rank(); }

  /// The order of the critical k-cells in the filtration.
  bool enters_before(std::size_t k, Id a, Id b) const {
    return heights[k][a] < heights[k][b] || (heights[k][a] == heights[k][b] && a < b);
  }

  PerDimension<CriticalCell> cells;
  PerDimension<double> heights;

 private:
  struct Found;
  /// The critical cells of a run of tiles, whose ids count from the start of the run.
  using Part = PerDimension<Found>;

  void store(const TileMatcher& matcher, Cell first, Buffer<Found>& found);
  void join_parts(std::vector<Part>& parts, std::size_t part_tiles);

  std::shared_ptr<const Lattice> lattice_;
  Buffer<std::uint8_t> states_;
  Buffer<Id> first_ids_;
  std::array<Cell, 256> offsets_{};  ///< By state.
};

}  // namespace rkpd::topology
