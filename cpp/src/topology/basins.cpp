#include "topology/basins.hpp"

#include <algorithm>

#include "support/parallel.hpp"
#include "topology/order.hpp"
#include "topology/union_find.hpp"

namespace rkpd::topology {
namespace {

constexpr Id kUnknown = kNoCell - 1;

}  // namespace

Basins::Basins(const Terrain& terrain)
    : terrain_(terrain), known_(terrain.gradient.lattice(), kUnknown), absorbed_(terrain.killers[0].size()) {
  const Gradient& gradient = terrain.gradient;
  const Lattice& lattice = gradient.lattice();
  UnionFind components(absorbed_.size());
  const Buffer<double>& heights = gradient.heights[1];
  for (const Event event : sorted_events(heights.size(), [&](Id id) { return heights[id]; })) {
    const Id id = event.name;
    if (terrain.killers[1][id] != kKills) continue;
    if (passes_.size() % 4096 == 0) checkpoint();
    // The saddle itself could descend to either side, so its basin is that of its partner in the gradient.
    const CriticalCell edge = gradient.cells[1][id];
    const Cell saddle = lattice.vertex(edge.cell, edge.corner);
    const Id near = basin_of(lattice.step(saddle, gradient.state(saddle).partner()));
    const Id far = basin_of(lattice.vertex(edge.cell, edge.corner ^ lattice.axes(edge.cell)));
    passes_.push_back({near, far});
    Id elder = components.root(near), younger = components.root(far);
    if (elder == younger) continue;
    if (gradient.enters_before(0, younger, elder)) std::swap(elder, younger);
    components.absorb(elder, younger);
    absorbed_[elder].push_back(younger);
  }
}

Id Basins::basin_of(Cell node) {
  const Filtration& filtration = terrain_.filtration;
  const Lattice& lattice = filtration.lattice();
  if (lattice.tile(node) == 0) return kNoCell;
  for (path_.clear(); known_[node] == kUnknown;) {
    path_.push_back(node);
    Cell lowest = node;
    double least = filtration.height(node);
    for (Direction direction = 0; direction < 2 * lattice.dim(); ++direction) {
      const Cell next = lattice.step(node, direction);
      if (const double height = filtration.height(next); height < least) {
        least = height;
        lowest = next;
      }
    }
    // The gradient knows the way across a plateau.
    if (lowest == node) known_[node] = follower_.end_of(terrain_.gradient, node);
    node = lowest;
  }
  for (const Cell passed : path_) known_[passed] = known_[node];
  return known_[node];
}

std::vector<std::int64_t> Basins::grow(std::span<const Id> seeds) const {
  std::vector<std::int64_t> labels(absorbed_.size(), -1);
  for (std::size_t i = 0; i < seeds.size(); ++i) labels[seeds[i]] = static_cast<std::int64_t>(i);
  UnionFind components(labels.size());
  for (const auto& [near, far] : passes_) {
    const Id a = components.root(near), b = components.root(far);
    if (labels[b] < 0) {
      components.absorb(a, b);
    } else if (labels[a] < 0) {
      components.absorb(b, a);
    }
  }
  for (Id basin = 0; basin < labels.size(); ++basin) labels[basin] = labels[components.root(basin)];
  return labels;
}

std::vector<Id> Basins::component(Id basin) const {
  std::vector<Id> basins{basin};
  for (std::size_t i = 0; i < basins.size(); ++i) {
    const std::vector<Id>& absorbed = absorbed_[basins[i]];
    basins.insert(basins.end(), absorbed.begin(), absorbed.end());
  }
  return basins;
}

}  // namespace rkpd::topology
