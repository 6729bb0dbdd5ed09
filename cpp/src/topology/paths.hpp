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
  /// The same for many cells, which it overwrites. They advance in turn, so that none waits on a branch.
  void ends_of(const Gradient& gradient, std::span<Cell> cells, Id* ends);

 private:
  Buffer<std::uint32_t> moving_;
  /// Where long paths leave a tile. Without it, many paths down one slope take quadratic time.
  std::unordered_map<Cell, Id> known_;
  std::vector<Cell> exits_;
};

}  // namespace rkpd::topology
