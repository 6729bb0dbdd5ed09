#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "topology/gradient.hpp"

namespace rkpd::topology {

/// Follows the gradient from vertices and from top cells, where its paths never fork.
class PathFollower {
 public:
  /// The critical cell at the end of the path, or `kNoCell` if the path leaves the complex.
  Id end_of(const Gradient& gradient, Cell cell);
  /// The same for cells from a run of `tiles` tiles, which it overwrites. They advance in turn, so that none
  /// waits on a branch.
  void ends_of(const Gradient& gradient, std::span<Cell> cells, std::size_t tiles, Id* ends);

 private:
  struct Note {
    Cell cell = 0;
    Id end = kNoCell;
  };

  Buffer<std::uint32_t> moving_;
  /// Where paths that leave a tile end. Without it, many paths down one slope take quadratic time.
  std::unordered_map<Cell, Id> known_;
  /// Where the latest paths end, by hash. The next path usually joins one of them within a few steps.
  std::vector<Note> recent_;
  std::vector<Cell> passed_, exits_;
};

}  // namespace rkpd::topology
