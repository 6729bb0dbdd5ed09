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

/// Follows all gradient paths from the facets of a critical cell, counting them modulo 2. Paths fork and
/// merge, so it first maps them, and then counts in topological order.
class Flow {
 public:
  /// The cell's boundary in the Morse complex, in no order.
  const std::vector<Id>& boundary(const Gradient& gradient, Cell critical);
  /// The critical cells that a chain flows to, in no order.
  const std::vector<Id>& project(const Gradient& gradient, std::span<const Cell> chain);
  /// Appends the cells of the chain that the critical cell stands for. Those that come twice cancel.
  void append_chain(const Gradient& gradient, Cell critical, std::vector<Cell>& chain);

 private:
  /// The start of a straight run of the gradient, or a critical facet.
  struct Junction {
    Cell cell;
    std::uint32_t slot;
    std::uint32_t first_link = 0, last_link = 0;
    std::uint32_t waiting = 0;
    bool odd = false;
  };

  void start();
  void count_paths(const Gradient& gradient);
  const std::vector<Id>& odd_ends(const Gradient& gradient);
  void link_facets(const Gradient& gradient, Cell cell, Axes axes);
  void link_if_live(const Gradient& gradient, Cell facet);
  void link(Cell facet);
  std::uint32_t slot_of(Cell cell) const;

  std::vector<Junction> junctions_;
  std::vector<std::uint32_t> links_, ready_;
  std::vector<std::uint32_t> table_ = std::vector<std::uint32_t>(256);  ///< Junctions by cell; 0 if free.
  std::vector<Id> boundary_;
};

}  // namespace rkpd::topology
