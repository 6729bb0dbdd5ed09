#include "topology/flow.hpp"

#include <algorithm>
#include <utility>

#include "support/checks.hpp"
#include "support/parallel.hpp"
#include "topology/hash.hpp"

namespace rkpd::topology {
namespace {

constexpr std::size_t kJunctionsPerCheckpoint = 1 << 10;
// What is remembered stays in the cache, unless single searches are large enough to need more.
constexpr std::size_t kCachedJunctions = 1024;
constexpr std::size_t kRememberedSearches = 16;
// This many cells in a row try first at slots in a row, which saves misses of the cache.
constexpr std::size_t kNearbyCells = 256;
// Marks a link that names a critical cell, not a junction. It also bounds every array here.
constexpr std::uint32_t kEnd = 1U << 31;

// Visits the cofacets that a cell sweeps as it flows in one direction, and returns the cell where it stops.
template <class Visit>
Cell sweep(const Gradient& gradient, Cell cell, const Visit& visit) {
  const Direction direction = gradient.state(cell).partner();
  do {
    visit(gradient.lattice().incident(cell, direction));
    cell = gradient.lattice().step(cell, direction);
  } while (gradient.state(cell).is_matched() && gradient.state(cell).partner() == direction);
  return cell;
}

}  // namespace

std::span<const Id> Flow::boundary(Cell critical) {
  const std::uint32_t root = open_root();
  link_facets(critical, gradient_.lattice().axes(critical));
  return resolve(root);
}

std::span<const Id> Flow::project(std::span<const Cell> chain) {
  const std::uint32_t root = open_root();
  for (const Cell cell : chain) link(cell);
  return resolve(root);
}

void Flow::append_chain(Cell critical, std::vector<Cell>& chain) {
  forget();
  boundary(critical);
  chain.push_back(critical);
  std::vector<bool> odd(junctions_.size());
  odd[0] = true;
  // A junction closes after all that it leads to.
  for (auto junction = closed_.rbegin(); junction != closed_.rend(); ++junction) {
    if (!odd[*junction]) continue;
    const Junction& from = junctions_[*junction];
    if (*junction != 0) sweep(gradient_, from.cell, [&](Cell cofacet) { chain.push_back(cofacet); });
    for (std::uint32_t i = from.links.begin; i < from.links.end; ++i) {
      if (links_[i] < kEnd) odd[links_[i]].flip();
    }
  }
}

void Flow::forget() {
  junctions_.clear();
  ends_.clear();
  table_.assign(std::max<std::size_t>(256, std::bit_ceil(3 * hashed_)), 0);
  hashed_ = 0;
}

// A root stands for all that the paths start from, and is not in the table. Junction 0 is one.
std::uint32_t Flow::open_root() {
  const bool was_interrupted = !stack_.empty();
  if (table_.empty() || was_interrupted || ends_.size() > kEnd / 8 ||
      junctions_.size() > std::max(kCachedJunctions, kRememberedSearches * largest_search_))
    forget();
  links_.clear();
  closed_.clear();
  stack_.assign(1, junctions_.size());
  junctions_.push_back({.cell = 0, .state = Junction::State::opened});
  return stack_[0];
}

std::span<const Id> Flow::resolve(std::uint32_t root) {
  junctions_[root].links.end = links_.size();
  while (!stack_.empty()) {
    const std::uint32_t top = stack_.back();
    if (junctions_[top].state == Junction::State::found) {
      open(top);
      continue;
    }
    if (junctions_[top].state == Junction::State::opened) close(top);
    stack_.pop_back();
  }
  largest_search_ = std::max(largest_search_, closed_.size());
  const Range ends = junctions_[root].ends;
  return {ends_.data() + ends.begin, ends_.data() + ends.end};
}

void Flow::open(std::uint32_t junction) {
  const Cell first = junctions_[junction].cell;
  const Axes sides = gradient_.lattice().axes(first);
  junctions_[junction].state = Junction::State::opened;
  junctions_[junction].links.begin = links_.size();
  link(sweep(gradient_, first, [&](Cell cofacet) { link_facets(cofacet, sides); }));
  junctions_[junction].links.end = links_.size();
}

void Flow::close(std::uint32_t junction) {
  closed_.push_back(junction);
  if (closed_.size() % kJunctionsPerCheckpoint == 0) checkpoint();
  Junction& closing = junctions_[junction];
  closing.state = Junction::State::closed;
  const std::size_t begin = ends_.size();
  for (std::uint32_t i = closing.links.begin; i < closing.links.end; ++i) {
    if (links_[i] >= kEnd) {
      ends_.push_back(links_[i] - kEnd);
      continue;
    }
    const Range more = junctions_[links_[i]].ends;
    for (std::uint32_t j = more.begin; j < more.end; ++j) ends_.push_back(ends_[j]);
  }
  require(std::max(ends_.size(), links_.size()) < kEnd / 2,
          "the values are too tangled for a grid of this size; use a coarser grid or a smaller region");
  ends_.erase(cancel_pairs(ends_.begin() + begin, ends_.end()), ends_.end());
  closing.ends = {static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(ends_.size())};
}

void Flow::link_facets(Cell cell, Axes axes) {
  for (; axes != 0; axes &= axes - 1) {
    const Direction down = 2 * std::countr_zero(axes);
    link(gradient_.lattice().incident(cell, down));
    link(gradient_.lattice().incident(cell, down + 1));
  }
}

// A facet that is matched with one of its own facets ends a path without a trace.
inline void Flow::link(Cell facet) {
  const Gradient::State state = gradient_.state(facet);
  if (state.is_critical()) {
    const Id name = names_.empty() ? gradient_.id(facet) : names_[gradient_.id(facet)];
    if (name != kNoCell) links_.push_back(kEnd + name);
  } else if (!gradient_.lattice().spans(facet, state.partner() / 2)) {
    links_.push_back(junction_at(facet));
    stack_.push_back(links_.back());
  }
}

std::uint32_t Flow::junction_at(Cell cell) {
  if (3 * hashed_ > table_.size()) {
    for (const std::uint32_t junction :
         std::exchange(table_, std::vector<std::uint32_t>(2 * table_.size()))) {
      if (junction != 0) slot_of(junctions_[junction].cell) = junction;
    }
  }
  std::uint32_t& slot = slot_of(cell);
  if (slot == 0) {
    slot = junctions_.size();
    junctions_.push_back({cell});
    ++hashed_;
  }
  return slot;
}

std::uint32_t& Flow::slot_of(Cell cell) {
  const std::size_t mask = table_.size() - 1;
  const int bits = std::countr_one(mask);
  std::size_t slot = (hash_of(cell / kNearbyCells, bits) + cell) & mask;
  while (table_[slot] != 0 && junctions_[table_[slot]].cell != cell)
    slot = (slot + (hash_of(cell, bits) | 1)) & mask;
  return table_[slot];
}

}  // namespace rkpd::topology
