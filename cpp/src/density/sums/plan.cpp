#include "density/sums/plan.hpp"

namespace rkpd {

Sources Plan::on_lattices(Sources planned, SourceList& list) const {
  if (direct.empty()) return planned;
  std::vector<Sources> runs;
  runs.reserve(patches.size());
  for (const Patch& patch : patches) runs.push_back(patch.sources);
  return list.concatenate(runs);
}

Planner::Planner(const KdTree& tree, double resolution, const std::function<Costs(const Box&)>& costs)
    : tree_(tree) {
  divide(KdTree::kRoot, resolution);
  parallel_for(regions_.size(), 256, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) regions_[i].costs = costs(Box::of(tree, regions_[i].node));
  });
}

void Planner::divide(KdTree::NodeId id, double resolution) {
  // Fewer sources than this seldom repay a lattice's set-up.
  constexpr std::size_t kFew = 128;
  const KdTree::Node& node = tree_.node(id);
  const std::size_t index = regions_.size();
  regions_.push_back({id, {}, 0});
  if (node.is_leaf() || node.size() <= kFew || Box::of(tree_, id).longest_side() <= resolution) return;
  divide(node.left, resolution);
  regions_[index].right = regions_.size();
  divide(node.right, resolution);
}

Plan Planner::plan(Sources sources) const {
  Plan plan;
  plan_region(0, sources, plan);
  for (Patch& patch : plan.patches) {
    // Where points are left out, as rejected ones are, the rest may need a much smaller lattice.
    const bool whole =
        patch.sources.positions.back() - patch.sources.positions.front() < patch.sources.size();
    if (!whole && patch.sources.size() < kCheapGrain) patch.box = bounds(tree_, patch.sources);
  }
  return plan;
}

// Plans the two parts, and then replaces their plans if one lattice for the whole is cheaper.
void Planner::plan_region(std::size_t index, Sources sources, Plan& plan) const {
  if (sources.size() == 0) return;
  const Region& region = regions_[index];
  const std::size_t patches = plan.patches.size(), direct = plan.direct.size();
  const double cost = plan.cost;
  if (region.right == 0) {
    plan.direct.push_back(sources);
    plan.cost += sources.size() * region.costs.direct_per_source;
  } else {
    const std::size_t middle = sources.before(tree_.node(regions_[region.right].node).begin);
    plan_region(index + 1, sources.part(0, middle), plan);
    plan_region(region.right, sources.part(middle, sources.size()), plan);
  }
  const double lattice = region.costs.lattice_fixed + sources.size() * region.costs.lattice_per_source;
  if (!(lattice < plan.cost - cost)) return;
  plan.direct.resize(direct);
  plan.patches.erase(plan.patches.begin() + patches, plan.patches.end());
  plan.patches.push_back({Box::of(tree_, region.node), sources});
  plan.cost = cost + lattice;
}

}  // namespace rkpd
