#include "topology/paths.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace rkpd::topology {
namespace {

// Longer paths are followed one at a time, and remembered.
constexpr int kShortPath = 256;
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

}  // namespace rkpd::topology
