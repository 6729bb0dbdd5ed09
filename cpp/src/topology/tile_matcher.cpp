#include "topology/tile_matcher.hpp"

#include <algorithm>

namespace rkpd::topology {
namespace {

using simd::kCellGroup;

constexpr std::uint8_t kNoExit = 0xFF;

template <class T>
T* aligned_zeros(std::vector<T>& storage, std::size_t size) {
  storage.resize(size + kCacheLine);
  return on_cache_line(storage.data());
}

}  // namespace

TileMatcher::TileMatcher(const Filtration& filtration, Ties ties)
    : filtration_(filtration),
      lattice_(filtration.lattice()),
      dim_(lattice_.dim()),
      width_bits_(std::countr_zero<std::size_t>(lattice_.tile_shape()[dim_ - 1])),
      ties_(ties) {
  list_exits();
  reshape(lattice_.tile_shape());
  // The kernels go a stride and a group past a block.
  pitch_ = (size_ + strides_[0]) / kCellGroup * kCellGroup + 3 * kCellGroup;
  cells_ = aligned_zeros(cell_storage_, pitch_ << dim_);
  block_.heights = aligned_zeros(height_storage_, pitch_ * dim_);
}

void TileMatcher::list_exits() {
  const std::size_t nodes = lattice_.tile_nodes();
  const Index strides = strides_of(lattice_.tile_shape());
  exits_.assign(dim_ * nodes, kNoExit);
  for (Direction direction = 0; direction < 2 * dim_; ++direction) {
    const std::size_t axis = direction / 2, slab = strides[axis], period = slab * lattice_.tile_shape()[axis];
    for (std::size_t at = direction % 2 * (period - slab); at < nodes; at += period)
      std::fill_n(&exits_[axis * nodes + at], slab, simd::kMatched + direction);
  }
}

void TileMatcher::reshape(const Index& extent) {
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

void TileMatcher::mark_near_wins(unsigned axis) {
  const std::size_t slab = strides_[axis], half = std::min(lattice_.tile_shape()[axis] / 2, extent_[axis]);
  near_wins_[axis].assign(size_ + kCellGroup, 0);
  for (std::size_t at = slab; at < size_; at += slab * block_.shape[axis])
    std::fill_n(&near_wins_[axis][at], half * slab, 0xFF);
}

// Builds the cells that span `axes` and some axes below `limit`. Slower axes come later, so they are
// the first to decide a tie.
void TileMatcher::extrude(Axes axes, unsigned limit, double* values) {
  for (unsigned axis = 0; axis < limit; ++axis) {
    const Axes larger = axes | 1U << axis;
    double* larger_values = axis > 0 ? values + pitch_ : nullptr;
    kernels_.extrude(values, cells(axes), ties_ == Ties::in_order ? nullptr : near_wins_[axis].data(),
                     strides_[axis], axis, larger_values, cells(larger), size_);
    extrude(larger, axis, larger_values);
  }
}

void TileMatcher::match(std::size_t tile) {
  if (const Index extent = filtration_.extent(tile); extent != extent_) reshape(extent);
  filtration_.read(tile, block_);
  kernels_.vertices(block_.heights, filtration_.ceiling(), cells(0), size_);
  extrude(0, dim_, block_.heights);
  // The fastest axis goes first, so that paths mostly run along memory. The far facet goes before the near
  // one, so that a margin of one node decides every match.
  for (unsigned axis = dim_; axis-- > 0;) {
    for (Axes axes = 0; axes < 1U << dim_; ++axes) {
      if (axes >> axis & 1) continue;
      std::uint8_t* cofacets = cells(axes | 1U << axis);
      kernels_.match(cells(axes) + strides_[axis], cofacets, 2 * axis + 1, size_);
      kernels_.match(cells(axes), cofacets, 2 * axis, size_);
    }
  }
}

void TileMatcher::copy_states(Axes axes, std::uint8_t* states) const {
  if (extent_ != lattice_.tile_shape()) std::fill_n(states, lattice_.tile_nodes(), simd::kAbsent);
  const simd::Rows rows{block_rows_.data(), tile_rows_.data(), tile_rows_.size(),
                        static_cast<std::size_t>(extent_[dim_ - 1])};
  kernels_.copy_cells(cells(axes), states, rows);
  if (axes == 0 || axes + 1 == 1U << dim_)
    kernels_.mark_exits(states, exits_.data(), dim_, lattice_.tile_nodes());
}

}  // namespace rkpd::topology
