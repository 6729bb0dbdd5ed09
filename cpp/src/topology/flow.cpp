#include "topology/flow.hpp"

#include <numeric>
#include <utility>

#include "support/parallel.hpp"

namespace rkpd::topology {
namespace {

constexpr int kShortPath = 256;
// Steps between looks at whether a path has ended.
constexpr int kStride = 4;
// Each step waits for two loads, so this many paths take theirs together.
constexpr int kAbreast = 8;
constexpr std::size_t kJunctionsPerCheckpoint = 1 << 14;

bool flows_on(const Gradient& gradient, Cell cell) {
  const Gradient::State state = gradient.state(cell);
  return state.is_matched() && !gradient.lattice().spans(cell, state.partner() / 2);
}

void advance(const Gradient& gradient, Cell* cells, const std::uint32_t* paths) {
  std::array<Cell, kAbreast> at;
  for (int i = 0; i < kAbreast; ++i) at[i] = cells[paths[i]];
  for (int step = 0; step < kStride; ++step) {
    for (Cell& cell : at) cell = gradient.next_in_tile(cell);
  }
  for (int i = 0; i < kAbreast; ++i) cells[paths[i]] = at[i];
}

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

void PathFollower::ends_of(const Gradient& gradient, std::span<Cell> cells, Id* ends) {
  const Lattice& lattice = gradient.lattice();
  moving_.resize(cells.size() + kAbreast);
  std::uint32_t* moving = moving_.data();
  std::iota(moving_.begin(), moving_.end(), 0);
  std::size_t count = cells.size();
  for (int steps = 0; steps < kShortPath && count > 0; steps += kStride) {
    std::fill_n(moving + count, kAbreast, moving[count - 1]);
    for (std::size_t i = 0; i < count; i += kAbreast) advance(gradient, cells.data(), moving + i);
    for (const std::uint32_t path : std::span(moving, std::exchange(count, 0))) {
      const Gradient::State state = gradient.state(cells[path]);
      if (state.leaves_tile()) [[unlikely]]
        cells[path] = lattice.step(cells[path], state.partner());
      moving[count] = path;
      count += state.is_matched();
    }
  }
  for (std::size_t path = 0; path < cells.size(); ++path)
    ends[path] = gradient.id(cells[path]) | (gradient.state(cells[path]).is_critical() ? 0 : kNoCell);
  for (const std::uint32_t path : std::span(moving, count)) ends[path] = end_of(gradient, cells[path]);
}

Id PathFollower::end_of(const Gradient& gradient, Cell cell) {
  const Lattice& lattice = gradient.lattice();
  exits_.clear();
  Id end = kNoCell;
  while (true) {
    const Gradient::State state = gradient.state(cell);
    if (!state.is_matched()) {
      if (state.is_critical()) end = gradient.id(cell);
      break;
    }
    if (state.leaves_tile()) {
      if (const auto found = known_.find(cell); found != known_.end()) {
        end = found->second;
        break;
      }
      exits_.push_back(cell);
    }
    cell = lattice.step(cell, state.partner());
  }
  for (const Cell exit : exits_) known_.emplace(exit, end);
  return end;
}

const std::vector<Id>& Flow::boundary(const Gradient& gradient, Cell critical) {
  start();
  link_facets(gradient, critical, gradient.lattice().axes(critical));
  return odd_ends(gradient);
}

const std::vector<Id>& Flow::project(const Gradient& gradient, std::span<const Cell> chain) {
  start();
  for (const Cell cell : chain) link_if_live(gradient, cell);
  return odd_ends(gradient);
}

const std::vector<Id>& Flow::odd_ends(const Gradient& gradient) {
  count_paths(gradient);
  boundary_.clear();
  for (std::size_t i = 1; i < junctions_.size(); ++i) {
    const Junction& junction = junctions_[i];
    if (junction.odd && gradient.state(junction.cell).is_critical())
      boundary_.push_back(gradient.id(junction.cell));
  }
  return boundary_;
}

void Flow::append_chain(const Gradient& gradient, Cell critical, std::vector<Cell>& chain) {
  boundary(gradient, critical);
  chain.push_back(critical);
  for (const Junction& junction : std::span(junctions_).subspan(1)) {
    if (junction.odd && flows_on(gradient, junction.cell))
      sweep(gradient, junction.cell, [&](Cell cofacet) { chain.push_back(cofacet); });
  }
}

// Junction 0 stands for all that the paths start from.
void Flow::start() {
  for (const Junction& junction : junctions_) table_[junction.slot] = 0;
  junctions_.assign(1, {.cell = 0, .slot = 0, .odd = true});
  links_.clear();
}

void Flow::count_paths(const Gradient& gradient) {
  const Lattice& lattice = gradient.lattice();
  junctions_[0].last_link = links_.size();
  for (std::size_t i = 1; i < junctions_.size(); ++i) {
    if (i % kJunctionsPerCheckpoint == 0) checkpoint();
    const Cell first = junctions_[i].cell;
    if (gradient.state(first).is_critical()) continue;
    junctions_[i].first_link = links_.size();
    const Axes sides = lattice.axes(first);
    const Cell stop = sweep(gradient, first, [&](Cell cofacet) { link_facets(gradient, cofacet, sides); });
    link_if_live(gradient, stop);
    junctions_[i].last_link = links_.size();
  }

  for (ready_.assign(1, 0); !ready_.empty();) {
    const Junction from = junctions_[ready_.back()];
    ready_.pop_back();
    for (std::uint32_t i = from.first_link; i < from.last_link; ++i) {
      Junction& to = junctions_[links_[i]];
      to.odd ^= from.odd;
      if (--to.waiting == 0) ready_.push_back(links_[i]);
    }
  }
}

void Flow::link_facets(const Gradient& gradient, Cell cell, Axes axes) {
  for (; axes != 0; axes &= axes - 1) {
    const Direction down = 2 * std::countr_zero(axes);
    link_if_live(gradient, gradient.lattice().incident(cell, down));
    link_if_live(gradient, gradient.lattice().incident(cell, down + 1));
  }
}

// A facet that is matched with one of its own facets ends a path without a trace.
inline void Flow::link_if_live(const Gradient& gradient, Cell facet) {
  if (gradient.state(facet).is_critical() || flows_on(gradient, facet)) link(facet);
}

void Flow::link(Cell facet) {
  if (4 * junctions_.size() > table_.size()) {
    table_.assign(4 * table_.size(), 0);
    for (std::uint32_t i = 1; i < junctions_.size(); ++i) {
      junctions_[i].slot = slot_of(junctions_[i].cell);
      table_[junctions_[i].slot] = i;
    }
  }
  const std::uint32_t slot = slot_of(facet);
  if (table_[slot] == 0) {
    table_[slot] = junctions_.size();
    junctions_.push_back({facet, slot});
  }
  ++junctions_[table_[slot]].waiting;
  links_.push_back(table_[slot]);
}

std::uint32_t Flow::slot_of(Cell cell) const {
  constexpr std::uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;  // Fibonacci hashing.
  const std::size_t mask = table_.size() - 1;
  std::size_t slot = cell * kGoldenRatio >> std::countl_zero(mask);
  while (table_[slot] != 0 && junctions_[table_[slot]].cell != cell) slot = (slot + 1) & mask;
  return slot;
}

}  // namespace rkpd::topology
