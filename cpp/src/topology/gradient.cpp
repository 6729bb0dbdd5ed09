#include "topology/gradient.hpp"

#include <algorithm>
#include <optional>

#include "support/checks.hpp"
#include "support/parallel.hpp"

namespace rkpd::topology {
namespace {

using simd::kCellGroup;

// The fewest cells in a task: about 0.1 ms of work on smooth values.
constexpr std::size_t kTaskCells = std::size_t{1} << 18;
// With fewer, starting a thread costs more than it saves.
constexpr std::size_t kParallelCells = std::size_t{1} << 20;
// The most that the later stages hold for a critical cell, measured on white noise.
constexpr double kBytesPerCriticalCell = 100;
constexpr Id kMaxCriticalCells = kNoCell / 2;
constexpr const char* kWayOut = "use a coarser grid or a smaller region";

}  // namespace

struct Gradient::Found {
  CriticalCell cell;
  double height;
};

Gradient::Gradient(const Filtration& filtration, Ties ties) : lattice_(filtration.shared_lattice()) {
  const std::size_t tiles = lattice().tiles(), tile_cells = lattice().tile_cells();
  require_memory(1.1 * tiles * tile_cells, "persistence on this grid", kWayOut);
  states_.resize(tiles * tile_cells);
  first_ids_.resize(states_.size() / kCellGroup);
  std::fill_n(states_.begin(), tile_cells, simd::kAbsent);
  std::fill_n(first_ids_.begin(), tile_cells / kCellGroup, 0);
  for (Direction direction = 0; direction < 2 * lattice().dim(); ++direction)
    offsets_[simd::kMatched + direction] = lattice().offset(direction);

  struct Scratch {
    std::optional<TileMatcher> matcher;
    Part part;
  };
  PerWorker<Scratch> scratch;
  const std::size_t part_tiles = states_.size() < kParallelCells
                                     ? tiles
                                     : task_size(states_.size(), kTaskCells, 8 * kTaskCells) / tile_cells;
  std::vector<Part> parts = parallel_map(tiles - 1, part_tiles, [&](std::size_t begin, std::size_t end) {
    auto& [matcher, part] = scratch.local();
    if (!matcher) matcher.emplace(filtration, ties);
    for (Buffer<Found>& found : part) found.clear();
    for (std::size_t tile = begin + 1; tile <= end; ++tile) {
      matcher->match(tile);
      for (Axes axes = 0; axes < 1U << lattice().dim(); ++axes)
        store(*matcher, lattice().cell(tile, axes), part[std::popcount(axes)]);
    }
    return Part(part);
  });
  join_parts(parts, part_tiles);
}

// Takes the cells of one tile and orientation, which start at `first`, and appends the critical ones to
// `found`.
void Gradient::store(const TileMatcher& matcher, Cell first, Buffer<Found>& found) {
  std::uint8_t* states = &states_[first];
  Id* first_ids = &first_ids_[first / kCellGroup];
  matcher.copy_states(lattice().axes(first), states);
  std::array<std::uint32_t, simd::kMaxTileNodes + kCellGroup> positions;
  const Id start = found.size();
  const std::size_t count = simd::kernels<simd::CellKernels>().unmatched(states, lattice().tile_nodes(),
                                                                         positions.data(), start, first_ids);
  found.resize(start + count);
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t position = positions[i];
    const Axes corner = states[position] >> simd::kCornerShift;
    found[start + i] = {{first + position, corner}, matcher.height(position, corner)};
    states[position] = State::critical(start + i - first_ids[position / kCellGroup]);
  }
}

void Gradient::join_parts(std::vector<Part>& parts, std::size_t part_tiles) {
  std::vector<std::array<std::size_t, kMaxGridDim + 1>> starts(parts.size() + 1);
  for (std::size_t part = 0; part < parts.size(); ++part) {
    for (std::size_t k = 0; k <= kMaxGridDim; ++k)
      starts[part + 1][k] = starts[part][k] + parts[part][k].size();
  }
  const double total = std::accumulate(starts.back().begin(), starts.back().end(), 0.0);
  require(total < kMaxCriticalCells, "the values have ", total, " critical cells, past the limit of ",
          kMaxCriticalCells, "; ", kWayOut);
  require_memory(kBytesPerCriticalCell * total, "persistence on this grid", kWayOut);
  for (std::size_t k = 0; k <= kMaxGridDim; ++k) {
    cells[k].resize(starts.back()[k]);
    heights[k].resize(starts.back()[k]);
  }
  parallel_for(lattice().tiles() - 1, part_tiles, [&](std::size_t begin, std::size_t end) {
    const auto& start = starts[begin / part_tiles];
    const Part part = std::move(parts[begin / part_tiles]);
    for (std::size_t k = 0; k <= kMaxGridDim; ++k) {
      for (std::size_t i = 0; i < part[k].size(); ++i) {
        cells[k][start[k] + i] = part[k][i].cell;
        heights[k][start[k] + i] = part[k][i].height;
      }
    }
    for (Cell first = lattice().cell(begin + 1); first < lattice().cell(end + 1);
         first += lattice().tile_nodes()) {
      const Id offset = start[std::popcount(lattice().axes(first))];
      const std::span<Id> ids(&first_ids_[first / kCellGroup], lattice().tile_nodes() / kCellGroup);
      for (Id& id : ids) id += offset;
    }
  });
}

}  // namespace rkpd::topology
