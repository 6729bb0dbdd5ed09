#include "topology/paths.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "topology/hash.hpp"

namespace rkpd::topology {
namespace {

// Cells at the start of a path whose end is noted, and the notes kept.
constexpr std::size_t kNotedSteps = 64;
constexpr int kRecentBits = 13;
// Steps between looks at whether a path has ended.
constexpr int kStride = 4;
// Each step waits for two loads, so this many paths take theirs together.
constexpr int kAbreast = 8;

void advance(const Gradient& gradient, Cell* cells, const std::uint32_t* paths) {
  std::array<Cell, kAbreast> at;
  for (int i = 0; i < kAbreast; ++i) at[i] = cells[paths[i]];
  for (int step = 0; step < kStride; ++step) {
    for (Cell& cell : at) cell = gradient.next_in_tile(cell);
  }
  for (int i = 0; i < kAbreast; ++i) cells[paths[i]] = at[i];
}

}  // namespace

void PathFollower::ends_of(const Gradient& gradient, std::span<Cell> cells, std::size_t tiles, Id* ends) {
  const Lattice& lattice = gradient.lattice();
  moving_.resize(cells.size() + kAbreast);
  std::uint32_t* moving = moving_.data();
  std::iota(moving_.begin(), moving_.end(), 0);
  std::size_t count = cells.size();
  // Paths that take more steps than their tiles have nodes must overlap, and are then best taken one by one.
  const std::size_t budget = kStride * count + 2 * tiles * lattice.tile_nodes();
  for (std::size_t steps = 0; steps < budget && count > 0; steps += kStride * count) {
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
  if (!gradient.state(cell).is_matched())
    return gradient.state(cell).is_critical() ? gradient.id(cell) : kNoCell;
  recent_.resize(std::size_t{1} << kRecentBits);
  const auto note_of = [&](Cell at) -> Note& { return recent_[hash_of(at, kRecentBits)]; };
  const Id end = [&] {
    passed_.clear();
    exits_.clear();
    for (Gradient::State state = gradient.state(cell); state.is_matched(); state = gradient.state(cell)) {
      if (note_of(cell).cell == cell) return note_of(cell).end;
      if (passed_.size() < kNotedSteps) passed_.push_back(cell);
      if (state.leaves_tile()) {
        if (const auto found = known_.find(cell); found != known_.end()) return found->second;
        exits_.push_back(cell);
      }
      cell = gradient.lattice().step(cell, state.partner());
    }
    return end_of(gradient, cell);
  }();
  for (const Cell passed : passed_) note_of(passed) = {passed, end};
  for (const Cell exit : exits_) known_.emplace(exit, end);
  return end;
}

}  // namespace rkpd::topology
