#include "density/sums/grid_sums.hpp"

#include <cmath>
#include <limits>

#include "density/sums/plan.hpp"
#include "simd/stamp.hpp"

namespace rkpd {
namespace {

// A stamp takes up to a microsecond, and on a coarse grid one tile takes them all.
constexpr std::size_t kStampsPerCheckpoint = 4096;

// The smallest box of nodes around the tiles. It has no values.
NodeView hull_of(std::span<const NodeView> tiles) {
  NodeView hull{tiles.front().first, {}, {}, nullptr};
  for (std::size_t axis = 0; axis < kMaxGridDim; ++axis) {
    std::int64_t end = hull.first[axis];
    for (const NodeView& tile : tiles) {
      hull.first[axis] = std::min(hull.first[axis], tile.first[axis]);
      end = std::max(end, tile.first[axis] + tile.shape[axis]);
    }
    hull.shape[axis] = end - hull.first[axis];
  }
  return hull;
}

// One layer of a kernel on one canvas.
class Painter {
 public:
  Painter(const Layer& layer, const KdTree& tree, const Canvas& canvas)
      : layer_(layer),
        tree_(tree),
        canvas_(canvas),
        dim_(tree.dim()),
        reach_(layer.reach),
        nodes_(hull_of(canvas.tiles)),
        extent_(box_of(nodes_)),
        lattice_costs_(layer, dim_) {}

  Plan plan(Sources sources) const {
    return Planner(tree_, 1.5 * reach_, [&](const Box& box) { return costs(box); }).plan(sources);
  }

  void paint(const Plan& plan, Lattice& lattice) const {
    for (const Patch& patch : plan.patches) paint_patch(patch, lattice);
    if (plan.direct.empty()) return;
    Buffer<double> weights(tree_.size(), 0.0);
    for (const Sources& run : plan.direct) {
      for (std::size_t i = 0; i < run.size(); ++i) weights[run.positions[i]] = run.weights[i];
    }
    PerWorker<Buffer<double>> scratch;
    const auto grain =
        static_cast<std::size_t>(1 + 1e5 * canvas_.tiles.size() / (plan.cost + 1e3 * canvas_.tiles.size()));
    parallel_for(canvas_.tiles.size(), grain, [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) stamp(canvas_.tiles[i], weights, scratch.local());
    });
  }

 private:
  Box box_of(const NodeView& tile) const {
    Box box{dim_};
    for (std::size_t axis = 0; axis < dim_; ++axis) {
      box.low[axis] = canvas_.frame.origin[axis] + tile.first[axis] * canvas_.frame.step[axis];
      box.high[axis] =
          canvas_.frame.origin[axis] + (tile.first[axis] + tile.shape[axis] - 1) * canvas_.frame.step[axis];
    }
    return box;
  }

  // False if no node lies in the region.
  bool nodes_in(const Box& region, Index& first, Index& shape) const {
    if (region.empty()) return false;
    for (std::size_t axis = 0; axis < dim_; ++axis) {
      const double origin = canvas_.frame.origin[axis], step = canvas_.frame.step[axis];
      // Rounding may put many of the canvas's outermost nodes at one coordinate.
      const double least = nodes_.first[axis], most = least + nodes_.shape[axis] - 1;
      const double low = region.low[axis] == extent_.low[axis] ? least : (region.low[axis] - origin) / step;
      const double high =
          region.high[axis] == extent_.high[axis] ? most : (region.high[axis] - origin) / step;
      first[axis] = static_cast<std::int64_t>(std::ceil(low));
      shape[axis] = static_cast<std::int64_t>(std::floor(high)) - first[axis] + 1;
      if (shape[axis] <= 0) return false;
    }
    return true;
  }

  Planner::Costs costs(const Box& box) const {
    constexpr double kPerStampAxis = 30, kPerResampledNode = 1.5;
    const double per_stamp_node = layer_.rest.empty() ? 0.2 : 0.8, scale = layer_.last ? 1 : kLaterLayersCost;
    const Box region = box.widened(reach_).within(extent_);
    Index first{}, shape{};
    if (!nodes_in(region, first, shape)) return {0, 0, std::numeric_limits<double>::infinity()};
    double nodes = 1, footprint = 1;
    for (std::size_t axis = 0; axis < dim_; ++axis) {
      nodes *= shape[axis];
      footprint *=
          std::min<double>(shape[axis], 2 * reach_ / canvas_.frame.step[axis]) + (axis + 1 == dim_ ? 8 : 0);
    }
    return {
        kPerStampAxis * dim_ * dim_ + per_stamp_node * footprint, scale * lattice_costs_.per_source,
        scale * (lattice_costs_.convolution(box, region, canvas_.frame.step) + kPerResampledNode * nodes)};
  }

  void paint_patch(const Patch& patch, Lattice& lattice) const {
    const Box region = patch.box.widened(reach_).within(extent_);
    Index first{}, shape{};
    if (!nodes_in(region, first, shape)) return;
    lattice.spread(layer_, tree_, patch.sources, patch.box);
    const NodeView values = lattice.resample(canvas_.frame, first, shape);
    const auto tiles_before = [&](std::int64_t node) {
      return std::partition_point(canvas_.tiles.begin(), canvas_.tiles.end(),
                                  [&](const NodeView& tile) { return tile.first[0] < node; });
    };
    const std::span<const NodeView> tiles(tiles_before(first[0] - tile_side(dim_) + 1),
                                          tiles_before(first[0] + shape[0]));
    parallel_for(tiles.size(), 32, [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) add_common(dim_, values, tiles[i]);
    });
  }

  void stamp(const NodeView& tile, std::span<const double> weights, Buffer<double>& scratch) const {
    const double bandwidth = layer_.kernel.bandwidth;
    const Box box = box_of(tile), region = box.widened(reach_);
    Index cube{1, 1, 1, 1};
    std::fill_n(cube.begin(), dim_, tile_side(dim_));
    simd::Stamp stamp{
        static_cast<int>(dim_), static_cast<int>(cube[0]), {}, layer_.radial(1 / bandwidth), nullptr};
    for (std::size_t axis = 0; axis < dim_; ++axis) stamp.step[axis] = canvas_.frame.step[axis] / bandwidth;
    const auto& kernels = simd::kernels<simd::StampKernels>();
    const auto add_stamp = layer_.rest.empty() ? kernels.add_gaussian : kernels.add_radial;
    std::size_t stamped = 0;
    for_nodes_in(tree_, region, 0, [&](const KdTree::Node& node, const Box&) {
      for (Row position = node.begin; position < node.end; ++position) {
        Location centre;
        bool near = weights[position] != 0;
        for (std::size_t axis = 0; near && axis < dim_; ++axis) {
          const double x = tree_.axis(axis)[position];
          near = x >= region.low[axis] && x <= region.high[axis];
          centre[axis] = (x - box.low[axis]) / bandwidth;
        }
        if (!near) continue;
        if (!stamp.values) scratch.assign(volume(cube), 0.0);
        stamp.values = scratch.data();
        add_stamp(stamp, centre.data(), weights[position]);
        if (++stamped % kStampsPerCheckpoint == 0) checkpoint();
      }
    });
    if (stamp.values) add_common(dim_, {tile.first, cube, strides_of(cube), stamp.values}, tile);
  }

  const Layer& layer_;
  const KdTree& tree_;
  const Canvas& canvas_;
  std::size_t dim_;
  double reach_;
  NodeView nodes_;
  Box extent_;
  LatticeCosts lattice_costs_;
};

}  // namespace

Canvas Canvas::over(const Grid& grid, std::span<double> values) {
  const std::size_t dim = grid.dim();
  const std::int64_t side = tile_side(dim);
  Canvas canvas{};
  Index shape{1, 1, 1, 1}, tiles{1, 1, 1, 1};
  for (std::size_t axis = 0; axis < dim; ++axis) {
    canvas.frame.origin[axis] = grid.lower()[axis];
    canvas.frame.step[axis] = grid.step()[axis];
    shape[axis] = grid.shape()[axis];
    tiles[axis] = (shape[axis] - 1) / side + 1;
  }
  for_each_below(tiles, [&](const Index& position) {
    NodeView tile{{}, {}, strides_of(shape), values.data()};
    for (std::size_t axis = 0; axis < dim; ++axis) {
      tile.first[axis] = position[axis] * side;
      tile.shape[axis] = std::min(side, shape[axis] - tile.first[axis]);
      tile.values += tile.first[axis] * tile.stride[axis];
    }
    canvas.tiles.push_back(tile);
  });
  return canvas;
}

void add_grid_sums(const ScaledKernel& kernel, const KdTree& tree, std::span<const double> weights,
                   const Canvas& canvas) {
  SourceList list;
  Sources sources = list.fill(tree.size(), [&](std::size_t i) { return weights[i]; });
  Lattice lattice;
  for (std::size_t index = 0; sources.size() > 0; ++index) {
    const Layer layer(kernel, index, tree.dim(), tree.size());
    const Painter painter(layer, tree, canvas);
    const Plan plan = painter.plan(sources);
    painter.paint(plan, lattice);
    sources = layer.last ? Sources{} : plan.on_lattices(sources, list);
  }
}

}  // namespace rkpd
