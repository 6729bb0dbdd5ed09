#include "topology/filtration.hpp"

#include <algorithm>
#include <limits>

#include "simd/cells.hpp"
#include "support/parallel.hpp"

namespace rkpd::topology {
namespace {

using Limits = std::numeric_limits<double>;

constexpr std::int64_t kMinRow = 8;

// As near a cube as the array allows, since margins are wasted work.
Index tile_shape_for(std::size_t dim, const Index& shape) {
  Index tile{1, 1, 1, 1};
  tile[dim - 1] = kMinRow;
  while (volume(tile) < simd::kMaxTileNodes) {
    std::size_t shortest = dim;
    for (std::size_t axis = dim; axis-- > 0;) {
      if (tile[axis] < shape[axis] && (shortest == dim || tile[axis] < tile[shortest])) shortest = axis;
    }
    if (shortest == dim && volume(tile) >= simd::kCellGroup) break;
    tile[std::min(shortest, dim - 1)] *= 2;
  }
  return tile;
}

// The part that two arrays share, and its first node in each.
struct Overlap {
  Index shape{1, 1, 1, 1}, in_first{}, in_second{};

  // The second array starts at `offset` in the first.
  Overlap(std::size_t dim, const Index& first, const Index& second, const Index& offset) {
    for (std::size_t axis = 0; axis < dim; ++axis) {
      in_first[axis] = std::max<std::int64_t>(offset[axis], 0);
      in_second[axis] = in_first[axis] - offset[axis];
      shape[axis] = std::min(first[axis] - in_first[axis], second[axis] - in_second[axis]);
    }
  }
};

}  // namespace

void row_starts(std::size_t dim, const Index& box, const Index& array, const Index& corner,
                std::vector<std::size_t>& starts) {
  const Index strides = strides_of(array);
  starts.resize(volume(box) / box[dim - 1]);
  starts[0] = dot(corner, strides);
  std::size_t filled = 1;
  for (std::size_t axis = dim - 1; axis-- > 0;) {
    for (std::int64_t i = 1; i < box[axis]; ++i) {
      for (std::size_t row = 0; row < filled; ++row)
        starts[i * filled + row] = starts[row] + i * strides[axis];
    }
    filled *= box[axis];
  }
}

bool is_tiled(const Field& field) { return field.tiles.size() != 1; }

Filtration::Filtration(const ArrayView& array, double sign, bool framed)
    : array_(array), sign_(sign), frame_(framed ? 1 : 0) {
  tile_array();
}

Filtration::Filtration(const Field& field)
    : array_{field.values.data(), field.dim, field.tile_shape},
      sign_(field.is_density ? -1 : 1),
      is_density_(field.is_density),
      is_tiled_(is_tiled(field)) {
  if (!is_tiled_) {
    tile_array();
    return;
  }
  std::vector<Index> positions;
  positions.reserve(field.tiles.size());
  for (const Field::Tile& tile : field.tiles) positions.push_back(tile.position);
  lattice_ = std::make_shared<Lattice>(field.dim, field.tile_shape, positions);
}

void Filtration::tile_array() {
  Index shape = array_.shape, counts;
  for (std::size_t axis = 0; axis < array_.dim; ++axis) shape[axis] += 2 * frame_;
  const Index tile = tile_shape_for(array_.dim, shape);
  for (std::size_t axis = 0; axis < kMaxGridDim; ++axis) counts[axis] = (shape[axis] - 1) / tile[axis] + 1;
  std::vector<Index> positions;
  for_each_below(counts, [&](const Index& position) { positions.push_back(position); });
  if (is_density_) {
    std::vector<char> empty(positions.size());
    parallel_for(positions.size(), 256, [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) empty[i] = is_empty(positions[i], tile);
    });
    std::erase_if(positions, [&](const Index& position) { return empty[dot(position, strides_of(counts))]; });
  }
  lattice_ = std::make_shared<Lattice>(array_.dim, tile, positions);
}

bool Filtration::is_empty(const Index& position, const Index& tile_shape) const {
  Index start;
  for (std::size_t axis = 0; axis < kMaxGridDim; ++axis) start[axis] = position[axis] * tile_shape[axis];
  const Overlap part(array_.dim, array_.shape, tile_shape, start);
  std::vector<std::size_t> rows;
  row_starts(array_.dim, part.shape, array_.shape, part.in_first, rows);
  const std::size_t width = part.shape[array_.dim - 1];
  return std::all_of(rows.begin(), rows.end(), [&](std::size_t row) {
    std::uint64_t bits = 0;
    for (std::size_t i = 0; i < width; ++i) bits |= std::bit_cast<std::uint64_t>(array_.values[row + i]);
    return bits == 0;
  });
}

double Filtration::ceiling() const { return is_density_ ? -Limits::denorm_min() : Limits::infinity(); }

Index Filtration::extent(std::size_t tile) const {
  Index shape = lattice().tile_shape();
  if (is_tiled_) return shape;
  for (std::size_t axis = 0; axis < array_.dim; ++axis)
    shape[axis] =
        std::min(shape[axis], array_.shape[axis] + 2 * frame_ - lattice().position(tile)[axis] * shape[axis]);
  shape[array_.dim - 1] = (shape[array_.dim - 1] + kMinRow - 1) / kMinRow * kMinRow;
  return shape;
}

void Filtration::read(std::size_t tile, Block& block) const {
  if (is_tiled_) return read_tiles(tile, block);
  read_array(tile, block);
}

void Filtration::read_array(std::size_t tile, Block& block) const {
  const std::size_t dim = array_.dim;
  const Index shape = block.shape;
  Index start{}, frame_start{}, frame_shape = array_.shape;
  for (std::size_t axis = 0; axis < dim; ++axis) {
    frame_start[axis] = 1 - lattice().position(tile)[axis] * lattice().tile_shape()[axis];
    frame_shape[axis] += 2 * frame_;
    start[axis] = frame_start[axis] + frame_;
  }
  const auto fill_around = [&](const Overlap& part, double height) {
    if (part.shape == shape) return;
    double* next = block.heights;
    row_starts(dim, part.shape, shape, part.in_first, block.to);
    for (const std::size_t row : block.to) {
      std::fill(next, block.heights + row, height);
      next = block.heights + row + part.shape[dim - 1];
    }
    std::fill(next, block.heights + volume(shape), height);
  };
  if (frame_ > 0) fill_around(Overlap(dim, shape, array_.shape, start), -Limits::infinity());
  fill_around(Overlap(dim, shape, frame_shape, frame_start), Limits::quiet_NaN());
  copy(array_.values, start, block);
}

void Filtration::read_tiles(std::size_t tile, Block& block) const {
  std::fill_n(block.heights, volume(block.shape), Limits::quiet_NaN());
  Index around{1, 1, 1, 1};
  std::fill_n(around.begin(), array_.dim, 3);
  for_each_below(around, [&](const Index& offset) {
    Index position{}, start{};
    for (std::size_t axis = 0; axis < array_.dim; ++axis) {
      position[axis] = lattice().position(tile)[axis] + offset[axis] - 1;
      start[axis] = 1 + (offset[axis] - 1) * array_.shape[axis];
    }
    const std::size_t other = lattice().tile_at(position);
    if (other != 0) copy(array_.values + (other - 1) * lattice().tile_nodes(), start, block);
  });
}

// Copies what falls in the block of an array that starts at `start` in it.
void Filtration::copy(const double* values, const Index& start, Block& block) const {
  const std::size_t dim = array_.dim;
  const Overlap part(dim, block.shape, array_.shape, start);
  row_starts(dim, part.shape, array_.shape, part.in_second, block.from);
  row_starts(dim, part.shape, block.shape, part.in_first, block.to);
  const simd::Rows rows{block.from.data(), block.to.data(), block.to.size(),
                        static_cast<std::size_t>(part.shape[dim - 1])};
  if (simd::kernels<simd::CellKernels>().copy_values(values, block.heights, rows, sign_)) throw FoundNan();
}

double Filtration::height(Cell node) const {
  const std::size_t tile = lattice().tile(node), nodes = lattice().tile_nodes();
  if (tile == 0) return Limits::infinity();
  if (is_tiled_) return sign_ * array_.values[(tile - 1) * nodes + (node & (nodes - 1))];
  const Index index = lattice().index(node);
  for (std::size_t axis = 0; axis < array_.dim; ++axis) {
    if (index[axis] >= array_.shape[axis]) return Limits::infinity();
  }
  return sign_ * array_.values[dot(index, strides_of(array_.shape))];
}

}  // namespace rkpd::topology
