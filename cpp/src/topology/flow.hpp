#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "topology/gradient.hpp"

namespace rkpd::topology {

/// Turns a list into its sum over Z/2, in ascending order, and returns the new end.
template <class Iterator>
Iterator cancel_pairs(Iterator begin, Iterator end) {
  std::sort(begin, end);
  Iterator kept = begin;
  for (Iterator item = begin; item != end; ++item) {
    if (kept != begin && kept[-1] == *item) {
      --kept;
    } else {
      *kept++ = *item;
    }
  }
  return kept;
}

/// Follows all gradient paths from a chain to critical cells, counting them modulo 2. Paths fork and merge,
/// and on a plateau thousands of cells share the same ones, so it remembers where each junction leads.
/// Results are in ascending order, and last until the next call.
class Flow {
 public:
  /// If `names` is given, results hold `names[id]` for each id, and leave out those named `kNoCell`.
  explicit Flow(const Gradient& gradient, std::span<const Id> names = {})
      : gradient_(gradient), names_(names) {}

  /// A critical cell's boundary in the Morse complex.
  std::span<const Id> boundary(Cell critical);
  /// The critical cells that a chain flows to.
  std::span<const Id> project(std::span<const Cell> chain);
  /// Appends the cells of the chain that a critical cell stands for. Those that come twice cancel.
  void append_chain(Cell critical, std::vector<Cell>& chain);

 private:
  struct Range {
    std::uint32_t begin = 0, end = 0;
  };
  /// The start of a straight run of the gradient.
  struct Junction {
    enum class State { found, opened, closed };

    Cell cell;
    Range links{};  ///< The junctions and critical cells that its run touches.
    Range ends{};
    State state = State::found;
  };

  void forget();
  std::uint32_t open_root();
  std::span<const Id> resolve(std::uint32_t root);
  void open(std::uint32_t junction);
  void close(std::uint32_t junction);
  void link_facets(Cell cell, Axes axes);
  void link(Cell facet);
  std::uint32_t junction_at(Cell cell);
  std::uint32_t& slot_of(Cell cell);

  const Gradient& gradient_;
  std::span<const Id> names_;
  std::vector<Junction> junctions_;
  std::vector<std::uint32_t> table_;  ///< Junctions by cell; 0 if free.
  std::size_t hashed_ = 0;
  std::vector<std::uint32_t> links_, stack_, closed_;
  std::vector<Id> ends_;
  std::size_t largest_search_ = 0;
};

}  // namespace rkpd::topology
