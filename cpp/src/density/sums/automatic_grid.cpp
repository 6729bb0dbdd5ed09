#include "density/sums/automatic_grid.hpp"

#include <cmath>
#include <set>

#include "support/arrays.hpp"

namespace rkpd {
namespace {

// In steps. A longer cloud is cut into islands.
constexpr double kIslandExtent = 1 << 20;
// A node's value, and about what persistence needs for it.
constexpr double kBytesPerNode = 12;

void require_room(double tiles, std::size_t dim) {
  constexpr auto kWayOut = "use a larger bandwidth, or pass a coarser grid";
  const double nodes = tiles * std::pow(tile_side(dim), dim);
  if (nodes > kMaxNodes)
    throw std::length_error(join("the automatic grid needs over ", kMaxNodes, " nodes; ", kWayOut));
  require_memory(kBytesPerNode * nodes, "the automatic grid, so far,", kWayOut);
}

}  // namespace

AutomaticGrid::AutomaticGrid(const ScaledKernel& kernel, double step, Points points,
                             std::span<const double> weights)
    : kernel_(kernel), step_(step), dim_(points.dim) {
  const double reach = kernel.reach(dim_, points.size());
  std::vector<Island> islands = find_islands(points, weights, 2 * (reach + step), kIslandExtent * step);
  require_room(std::max<double>(islands.size(), std::pow(reach / step / tile_side(dim_), dim_)), dim_);
  for (Island& island : islands) {
    KdTree tree(island.points(), 16, step * tile_side(dim_));
    Buffer<Row> rows = gather(island.rows, tree.rows());
    std::vector<Index> tiles = tiles_near(tree, reach);
    tile_count_ += tiles.size();
    parts_.push_back({island.origin, std::move(tree), std::move(rows), std::move(tiles)});
    island = {};
  }
}

std::vector<Index> AutomaticGrid::tiles_near(const KdTree& tree, double reach) const {
  const double length = step_ * tile_side(dim_);
  std::set<Index> tiles;
  std::size_t next_check = 1024;
  const auto cover = [&](const Box& box) {
    Index first{}, last{};
    for (std::size_t axis = 0; axis < dim_; ++axis) {
      first[axis] = static_cast<std::int64_t>(std::floor((box.low[axis] - reach + step_) / length));
      last[axis] = static_cast<std::int64_t>(std::floor((box.high[axis] + reach) / length));
    }
    for_each_between(first, last, [&](const Index& tile) {
      double squared = 0;
      for (std::size_t axis = 0; axis < dim_; ++axis) {
        const double low = tile[axis] * length, high = low + length - step_;
        const double gap = std::max({0.0, low - box.high[axis], box.low[axis] - high}) / reach;
        squared += gap * gap;
      }
      if (squared <= 1) tiles.insert(tile);
    });
    if (tiles.size() < next_check) return;
    next_check += next_check / 8;
    require_room(tile_count_ + tiles.size(), dim_);
  };
  for (const KdTree::NodeId leaf : tree.leaves()) {
    checkpoint();
    if (Box::of(tree, leaf).longest_side() <= length) {
      cover(Box::of(tree, leaf));
      continue;
    }
    for (Row position = tree.node(leaf).begin; position < tree.node(leaf).end; ++position) {
      Box point{dim_};
      for (std::size_t axis = 0; axis < dim_; ++axis)
        point.low[axis] = point.high[axis] = tree.axis(axis)[position];
      cover(point);
    }
  }
  require_room(tile_count_ + tiles.size(), dim_);
  return {tiles.begin(), tiles.end()};
}

// Islands follow each other along the first axis, with an empty tile between them.
Field AutomaticGrid::layout() const {
  const std::int64_t side = tile_side(dim_);
  Field field;
  field.dim = dim_;
  for (std::size_t axis = 0; axis < dim_; ++axis) {
    field.tile_shape[axis] = side;
    for (std::int64_t i = 0; i < side; ++i) field.offsets[axis].push_back(i * step_);
  }
  for (const Part& part : parts_) {
    Index lowest = part.tiles.front();
    for (const Index& tile : part.tiles) {
      for (std::size_t axis = 0; axis < dim_; ++axis) lowest[axis] = std::min(lowest[axis], tile[axis]);
    }
    if (!field.tiles.empty()) lowest[0] -= field.tiles.back().position[0] + 2;
    for (const Index& tile : part.tiles) {
      Field::Tile& placed = field.tiles.emplace_back();
      for (std::size_t axis = 0; axis < dim_; ++axis) {
        placed.position[axis] = tile[axis] - lowest[axis];
        placed.lower[axis] = part.origin[axis] + tile[axis] * side * step_;
      }
    }
  }
  return field;
}

Field AutomaticGrid::sums(std::span<const double> weights) const {
  Field field = layout();
  field.values.resize(tile_count_ * field.tile_size());
  fill_zeros(field.values);
  double* values = field.values.data();
  for (const Part& part : parts_) {
    Canvas canvas{{{}, {step_, step_, step_, step_}}, {}};
    for (Index first : part.tiles) {
      for (std::int64_t& node : first) node *= tile_side(dim_);
      canvas.tiles.push_back({first, field.tile_shape, strides_of(field.tile_shape), values});
      values += field.tile_size();
    }
    add_grid_sums(kernel_, part.tree, gather(weights, part.rows), canvas);
  }
  return field;
}

}  // namespace rkpd
