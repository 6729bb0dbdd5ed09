#include "topology/placement.hpp"

#include <algorithm>
#include <cmath>

#include "support/parallel.hpp"
#include "topology/filtration.hpp"

namespace rkpd::topology {
namespace {

constexpr std::size_t kGrain = 4096;
// In steps. It is over a half, so that rounding opens no gap between tiles.
constexpr double kReach = 0.51;

// -1 if the offset is beyond the ends.
std::int64_t nearest_offset(const std::vector<double>& offsets, double offset) {
  const std::int64_t size = std::ssize(offsets);
  if (size == 1) return 0;
  const std::int64_t above =
      std::lower_bound(offsets.begin() + 1, offsets.end() - 1, offset) - offsets.begin();
  const double along = (offset - offsets[above - 1]) / (offsets[above] - offsets[above - 1]);
  if (!(along >= -kReach && along <= 1 + kReach)) return -1;
  return along < 0.5 ? above - 1 : above;
}

}  // namespace

Placement::Placement(const Field& field, std::shared_ptr<const Lattice> lattice)
    : lattice_(std::move(lattice)), is_tiled_(is_tiled(field)), offsets_(field.offsets) {
  lowers_.reserve(field.tiles.size());
  for (const Field::Tile& tile : field.tiles) lowers_.push_back(tile.lower);
}

void Placement::place(Cell node, double* location) const {
  const Index index = is_tiled_ ? lattice_->local_index(node) : lattice_->index(node);
  const Location& lower = lowers_[is_tiled_ ? lattice_->tile(node) - 1 : 0];
  for (std::size_t axis = 0; axis < lattice_->dim(); ++axis)
    location[axis] = lower[axis] + offsets_[axis][index[axis]];
}

Cell Placement::nearest_in_tile(const double* point, std::size_t tile) const {
  Index index{};
  for (std::size_t axis = 0; axis < lattice_->dim(); ++axis) {
    index[axis] = nearest_offset(offsets_[axis], point[axis] - lowers_[tile][axis]);
    if (index[axis] < 0) return 0;
  }
  return is_tiled_ ? lattice_->cell(tile + 1) + dot(index, strides_of(lattice_->tile_shape()))
                   : lattice_->node_at(index);
}

Buffer<Cell> Placement::nearest_nodes(Points points) const {
  // Far-apart tiles need not share an origin, so each is filed under the boxes of a coarse grid that it
  // meets.
  const auto box_of = [&](const double* point) {
    Location box{};
    for (std::size_t axis = 0; is_tiled_ && axis < points.dim; ++axis)
      box[axis] = std::floor(point[axis] / (offsets_[axis].back() + 2 * offsets_[axis][1]));
    return box;
  };
  std::vector<std::pair<Location, std::size_t>> filed;
  for (std::size_t tile = 0; tile < lowers_.size(); ++tile) {
    for (Axes corner = 0; corner < (is_tiled_ ? 1U << points.dim : 1); ++corner) {
      Location end = lowers_[tile];
      for (std::size_t axis = 0; is_tiled_ && axis < points.dim; ++axis) {
        const double reach = kReach * offsets_[axis][1];
        end[axis] += corner >> axis & 1 ? offsets_[axis].back() + reach : -reach;
      }
      filed.emplace_back(box_of(end.data()), tile);
    }
  }
  std::sort(filed.begin(), filed.end());

  Buffer<Cell> nodes(points.size());
  parallel_for(points.size(), kGrain, [&](std::size_t begin, std::size_t end) {
    for (std::size_t row = begin; row < end; ++row) {
      const Location box = box_of(points[row]);
      nodes[row] = 0;
      auto entry = std::lower_bound(filed.begin(), filed.end(), std::pair(box, std::size_t{0}));
      for (; nodes[row] == 0 && entry != filed.end() && entry->first == box; ++entry)
        nodes[row] = nearest_in_tile(points[row], entry->second);
    }
  });
  return nodes;
}

}  // namespace rkpd::topology
