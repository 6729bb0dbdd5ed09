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
  terms_.push_back(make_term(kernel, 1));
  if (kernel.kind == Kernel::gaussian || sources.dim() > kMaxGridDim) return;

  // A Matern kernel has no lattice of its own. Where points crowd, its Gaussian terms together are cheaper.
  constexpr double kTermCost = 100;
  SourceList all;
  const std::vector<GaussianTerm> gaussians = gaussian_terms(kernel);
  const double per_point = kTermCost * (1 << (sources.dim() - 1));
  if (cost(all.fill(sources.size(), [](std::size_t) { return 1.0; })) <
      per_point * gaussians.size() * (sources.size() + targets.size()) / 2) {
    return;
  }
  terms_.clear();
  for (const GaussianTerm& term : gaussians) terms_.push_back(make_term(term.kernel, term.weight));
}

KernelSums::Term KernelSums::make_term(const ScaledKernel& kernel, double weight) const {
  const std::size_t dim = sources_.dim();
  Term term{kernel, weight, kernel.reach(dim, sources_.size()), std::nullopt};
  if (dim > kMaxGridDim) return term;
  const LatticeCosts lattice(kernel, dim);
  term.planner.emplace(sources_, 1.5 * term.reach, [&](const Box& box) -> Planner::Costs {
    const Box near = region(term, box);
    if (near.empty()) return {0, 0, kInfinity};
    const double count = estimate_count(targets_, near, term.reach);
    double pairs = count;
    for (std::size_t axis = 0; axis < dim; ++axis) pairs *= std::min(1.0, 2.2 * term.reach / near.side(axis));
    const double fixed = kernel.kind == Kernel::gaussian ? lattice.convolution(box, near) : kInfinity;
    return {kDescentCost + pairs * pair_cost(kernel, dim), lattice.per_source,
            fixed + count * lattice.per_target};
  });
  return term;
}

Box KernelSums::region(const Term& term, const Box& box) const {
  return box.widened(term.reach).within(Box::of(targets_, KdTree::kRoot));
}

Plan KernelSums::plan(const Term& term, Sources sources) const {
  if (term.planner) return term.planner->plan(sources);
  return {{}, {sources}, pair_cost(term.kernel, sources_.dim()) * sources.size() * targets_.size()};
}

double KernelSums::cost(Sources sources) const {
  double total = 0;
  for (const Term& term : terms_) total += plan(term, sources).cost;
  return total;
}

double KernelSums::add(Sources sources, std::span<double> sums) const {
  if (sources.size() == 0) return 0;
  double total = 0;
  Lattice& lattice = lattices_.local();
  for (const Term& term : terms_) {
    const Plan chosen = plan(term, sources);
    for (const Patch& patch : chosen.patches) {
      if (region(term, patch.box).empty()) continue;
      lattice.spread({term.kernel, term.weight}, term.reach, sources_, patch.sources, patch.box);
      lattice.interpolate(region(term, patch.box), targets_, sums);
    }
    add_direct_sums(term.kernel, term.weight, term.reach, sources_, chosen, targets_, sums);
    total += chosen.cost;
  }
  return total;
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
