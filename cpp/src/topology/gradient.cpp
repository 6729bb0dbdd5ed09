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

constexpr std::uint8_t kNoExit = 0xFF;

// A vector access that straddles two cache lines costs double.
template <class T>
T* aligned_zeros(std::vector<T>& storage, std::size_t size) {
  constexpr std::size_t kLine = 64;
  storage.resize(size + kLine);
  void* start = storage.data();
  std::size_t space = storage.size() * sizeof(T);
  return static_cast<T*>(std::align(kLine, size * sizeof(T), start, space));
}

struct Found {
  CriticalCell cell;
  double height;
};

}  // namespace

/// One thread's working arrays, which hold a tile and its margin for each orientation of cell.
class Gradient::TileWorker {
 public:
  TileWorker(const Filtration& filtration, Ties ties, Gradient& gradient)
      : filtration_(filtration),
        gradient_(gradient),
        lattice_(filtration.lattice()),
        dim_(lattice_.dim()),
        ties_(ties),
        exits_(dim_ * lattice_.tile_nodes(), kNoExit),
        positions_(lattice_.tile_nodes() + kCellGroup) {
    reshape(lattice_.tile_shape());
    pitch_ = (size_ + strides_[0]) / kCellGroup * kCellGroup + 3 * kCellGroup;
    cells_ = aligned_zeros(cell_storage_, pitch_ << dim_);
    block_.heights = aligned_zeros(height_storage_, pitch_ * dim_);
    const Index strides = strides_of(lattice_.tile_shape());
    for (Direction direction = 0; direction < 2 * dim_; ++direction) {
      const std::size_t axis = direction / 2, slab = strides[axis],
                        period = slab * lattice_.tile_shape()[axis];
      for (std::size_t at = direction % 2 * (period - slab); at < lattice_.tile_nodes(); at += period)
        std::fill_n(&exits_[axis * lattice_.tile_nodes() + at], slab, simd::kMatched + direction);
    }
  }

  /// Appends the tile's critical cells to `found`. Their ids count from the start of those lists.
  void run(std::size_t tile, PerDimension<Found>& found) {
    if (const Index extent = filtration_.extent(tile); extent != extent_) reshape(extent);
    filtration_.read(tile, block_);
    kernels_.vertices(block_.heights, filtration_.ceiling(), cells(0), size_);
    extrude(0, dim_, block_.heights);
    match();
    for (Axes axes = 0; axes < 1U << dim_; ++axes) store(tile, axes, found[std::popcount(axes)]);
  }

 private:
  std::uint8_t* cells(Axes axes) { return &cells_[axes * pitch_]; }

  void reshape(const Index& extent) {
    extent_ = block_.shape = extent;
    Index margin{};
    for (unsigned axis = 0; axis < dim_; ++axis) {
      margin[axis] = 1;
      block_.shape[axis] += 2;
    }
    strides_ = strides_of(block_.shape);
    size_ = volume(block_.shape);
    row_starts(dim_, extent, block_.shape, margin, block_rows_);
    row_starts(dim_, extent, lattice_.tile_shape(), {}, tile_rows_);
    row_starts(dim_, lattice_.tile_shape(), block_.shape, margin, block_row_of_);
    for (Axes corner = 1; corner < 1U << dim_; ++corner)
      corner_offsets_[corner] = corner_offsets_[corner & (corner - 1)] + strides_[std::countr_zero(corner)];
    for (unsigned axis = 0; ties_ == Ties::from_middle && axis < dim_; ++axis) mark_near_wins(axis);
  }

  void mark_near_wins(unsigned axis) {
    const std::size_t slab = strides_[axis], half = std::min(lattice_.tile_shape()[axis] / 2, extent_[axis]);
    near_wins_[axis].assign(size_ + kCellGroup, 0);
    for (std::size_t at = slab; at < size_; at += slab * block_.shape[axis])
      std::fill_n(&near_wins_[axis][at], half * slab, 0xFF);
  }

  // Builds the cells that span `axes` and some axes below `limit`. Slower axes come later, so they are
  // the first to decide a tie.
  void extrude(Axes axes, unsigned limit, double* values) {
    for (unsigned axis = 0; axis < limit; ++axis) {
      const Axes larger = axes | 1U << axis;
      double* larger_values = axis > 0 ? values + pitch_ : nullptr;
      kernels_.extrude(values, cells(axes), ties_ == Ties::in_order ? nullptr : near_wins_[axis].data(),
                       strides_[axis], axis, larger_values, cells(larger), size_);
      extrude(larger, axis, larger_values);
    }
  }

  // The fastest axis goes first, so that paths mostly run along memory. The far facet goes before the near
  // one, so that a margin of one node decides every match.
  void match() {
    for (unsigned axis = dim_; axis-- > 0;) {
      for (Axes axes = 0; axes < 1U << dim_; ++axes) {
        if (axes >> axis & 1) continue;
        std::uint8_t* cofacets = cells(axes | 1U << axis);
        kernels_.match(cells(axes) + strides_[axis], cofacets, 2 * axis + 1, size_);
        kernels_.match(cells(axes), cofacets, 2 * axis, size_);
      }
    }
  }

  void store(std::size_t tile, Axes axes, Buffer<Found>& found) {
    const Cell first = lattice_.cell(tile, axes);
    const std::size_t width = lattice_.tile_shape()[dim_ - 1];
    const int width_bits = std::countr_zero(width);
    std::uint8_t* states = &gradient_.states_[first];
    if (extent_ != lattice_.tile_shape()) std::fill_n(states, lattice_.tile_nodes(), simd::kAbsent);
    kernels_.copy_cells(cells(axes), states,
                        {block_rows_.data(), tile_rows_.data(), tile_rows_.size(),
                         static_cast<std::size_t>(extent_[dim_ - 1])});

    if (axes == 0 || axes + 1 == 1U << dim_)
      kernels_.mark_exits(states, exits_.data(), dim_, lattice_.tile_nodes());

    const Id start = found.size();
    Id* first_ids = &gradient_.first_ids_[first / kCellGroup];
    const std::size_t count =
        kernels_.unmatched(states, lattice_.tile_nodes(), positions_.data(), start, first_ids);
    found.resize(start + count);
    // Copies, since a store to `states` could change any member for all that the compiler knows.
    Found* out = found.data() + start;
    const double* values = block_.heights;
    const std::uint32_t* positions = positions_.data();
    const std::size_t* rows = block_row_of_.data();
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t position = positions[i];
      const Axes corner = states[position] >> simd::kCornerShift;
      const std::size_t in_block = rows[position >> width_bits] + (position & (width - 1));
      out[i] = {{first + position, corner}, values[in_block + corner_offsets_[corner]]};
      states[position] = State::critical(start + i - first_ids[position / kCellGroup]);
    }
  }

  const simd::CellKernels& kernels_ = simd::kernels<simd::CellKernels>();
  const Filtration& filtration_;
  Gradient& gradient_;
  const Lattice& lattice_;
  unsigned dim_;
  Ties ties_;
  std::array<Buffer<std::uint8_t>, kMaxGridDim> near_wins_;  // For each axis; empty if ties go in order.
  Index extent_{}, strides_{};
  std::size_t size_ = 0, pitch_ = 0;
  Filtration::Block block_;
  std::vector<double> height_storage_;
  std::vector<std::uint8_t> cell_storage_;
  std::uint8_t* cells_;
  Buffer<std::uint8_t> exits_;  // For each axis and node, the state that would lead out of the tile.
  Buffer<std::uint32_t> positions_;
  std::vector<std::size_t> block_rows_, tile_rows_;  // Of the extent.
  std::vector<std::size_t> block_row_of_;            // For each row of a whole tile.
  std::array<std::size_t, 1U << kMaxGridDim> corner_offsets_{};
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
    std::optional<TileWorker> worker;
    PerDimension<Found> found;
  };
  PerWorker<Scratch> scratch;
  const std::size_t grain = states_.size() < kParallelCells
                                ? tiles
                                : task_size(states_.size(), kTaskCells, 8 * kTaskCells) / tile_cells;
  auto parts = parallel_map(tiles - 1, grain, [&](std::size_t begin, std::size_t end) {
    Scratch& local = scratch.local();
    if (!local.worker) local.worker.emplace(filtration, ties, *this);
    for (Buffer<Found>& found : local.found) found.clear();
    for (std::size_t tile = begin + 1; tile <= end; ++tile) local.worker->run(tile, local.found);
    return local.found;
  });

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

  parallel_for(tiles - 1, grain, [&](std::size_t begin, std::size_t end) {
    const auto& start = starts[begin / grain];
    const PerDimension<Found> part = std::move(parts[begin / grain]);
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
