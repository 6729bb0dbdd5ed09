#include "density/sums/kernel_sums.hpp"

#include <cmath>
#include <limits>

#include "density/sums/direct_sums.hpp"
#include "support/arrays.hpp"

namespace rkpd {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
// Coordinates are scaled by the bandwidth, and by that of its narrowest Gaussian term, without overflow.
constexpr double kMaxBandwidths = 1e290;
// Carrying one source down the targets' tree, in nanoseconds.
constexpr double kDescentCost = 60;

// About how many points lie in a region, taking those of a small node to fill its box evenly.
double estimate_count(const KdTree& tree, const Box& region, double resolution) {
  double count = 0;
  for_nodes_in(tree, region, resolution, [&](const KdTree::Node& node, const Box& box) {
    const Box common = box.within(region);
    double share = 1;
    for (std::size_t axis = 0; axis < box.dim; ++axis)
      share *= box.side(axis) > 0 ? common.side(axis) / box.side(axis) : 1;
    count += share * node.size();
  });
  return count;
}

}  // namespace

KdTree summation_tree(Points points, const ScaledKernel& kernel) {
  // In many dimensions boxes prune little, and larger leaves spend less on trying.
  const std::size_t leaf_size = points.dim <= kMaxGridDim ? 32 : std::min<std::size_t>(512, 16 * points.dim);
  KdTree tree(points, leaf_size,
              kernel.kind == Kernel::gaussian ? kernel.bandwidth * 2 / std::sqrt(points.dim) : 0);
  for (std::size_t axis = 0; axis < points.dim; ++axis) {
    const double farthest = std::max(-tree.low(KdTree::kRoot)[axis], tree.high(KdTree::kRoot)[axis]);
    require(farthest / kernel.bandwidth < kMaxBandwidths, "a coordinate has size ", farthest, ", over ",
            kMaxBandwidths, " times the bandwidth ", kernel.bandwidth,
            "; drop such rows or use a larger bandwidth");
  }
  return tree;
}

KernelSums::KernelSums(const ScaledKernel& kernel, const KdTree& sources, const KdTree& targets)
    : kernel_(kernel), sources_(sources), targets_(targets) {
  const std::size_t dim = sources.dim();
  SourceList list;
  Sources crowded;
  // Layers are added for as long as some source would go on a lattice.
  do {
    PlannedLayer& planned =
        layers_.emplace_back(PlannedLayer{{kernel, layers_.size(), dim, sources.size()}, {}});
    if (dim > kMaxGridDim) return;
    const Layer& layer = planned.layer;
    const LatticeCosts lattice(layer, dim);
    planned.planner.emplace(sources, 1.5 * layer.reach,
                            [&](const Box& box) { return costs(layer, lattice, box); });
    if (layer.last) return;
    if (layer.first) crowded = list.fill(sources.size(), [](std::size_t) { return 1.0; });
    crowded = planned.planner->plan(crowded).on_lattices(crowded, list);
  } while (crowded.size() > 0);
}

Planner::Costs KernelSums::costs(const Layer& layer, const LatticeCosts& lattice, const Box& box) const {
  const Box near = region(layer, box);
  if (near.empty()) return {0, 0, kInfinity};
  const double count = estimate_count(targets_, near, layer.reach);
  double pairs = count;
  for (std::size_t axis = 0; axis < box.dim; ++axis)
    pairs *= std::min(1.0, 2.2 * layer.reach / near.side(axis));
  const double scale = layer.last ? 1 : kLaterLayersCost;
  return {kDescentCost + pairs * pair_cost(layer.kernel, box.dim), scale * lattice.per_source,
          scale * (lattice.convolution(box, near) + count * lattice.per_target)};
}

Box KernelSums::region(const Layer& layer, const Box& box) const {
  return box.widened(layer.reach).within(Box::of(targets_, KdTree::kRoot));
}

Plan KernelSums::plan(const PlannedLayer& planned, Sources sources) const {
  if (!planned.planner)
    return {{}, {sources}, pair_cost(kernel_, sources_.dim()) * sources.size() * targets_.size()};
  const Plan chosen = planned.planner->plan(sources);
  const bool no_next_layer = &planned == &layers_.back() && !planned.layer.last;
  return no_next_layer ? Plan{{}, {sources}, chosen.cost} : chosen;
}

// Calls visit(layer, plan) on the layers that the sources come to, and returns the plans' cost.
template <class Visit>
double KernelSums::for_plans(Sources sources, const Visit& visit) const {
  double total = 0;
  SourceList list;
  for (const PlannedLayer& planned : layers_) {
    if (sources.size() == 0) break;
    const Plan chosen = plan(planned, sources);
    visit(planned.layer, chosen);
    total += chosen.cost;
    if (!planned.layer.last) sources = chosen.on_lattices(sources, list);
  }
  return total;
}

double KernelSums::cost(Sources sources) const {
  return for_plans(sources, [](const Layer&, const Plan&) {});
}

double KernelSums::add(Sources sources, std::span<double> sums) const {
  Lattice& lattice = lattices_.local();
  return for_plans(sources, [&](const Layer& layer, const Plan& chosen) {
    for (const Patch& patch : chosen.patches) {
      if (region(layer, patch.box).empty()) continue;
      lattice.spread(layer, sources_, patch.sources, patch.box);
      lattice.interpolate(region(layer, patch.box), targets_, sums);
    }
    add_direct_sums(layer, sources_, chosen, targets_, sums);
  });
}

Buffer<double> KernelSums::operator()(std::span<const double> weights) const {
  Buffer<double> sums(targets_.size());
  fill_zeros(sums);
  SourceList list;
  add(list.fill(sources_.size(), [&](std::size_t i) { return weights.empty() ? 1.0 : weights[i]; }), sums);
  return sums;
}

Buffer<double> to_tree_order(const KdTree& tree, std::span<const double> values) {
  return gather(values, tree.rows().first(values.size()));
}

void to_input_order(const KdTree& tree, std::span<const double> values, std::span<double> out) {
  for_each_index(values.size(), [&](std::size_t i) { out[tree.rows()[i]] = values[i]; });
}

}  // namespace rkpd
