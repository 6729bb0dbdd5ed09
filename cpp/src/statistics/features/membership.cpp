#include "statistics/features/membership.hpp"

#include <algorithm>
#include <numeric>

#include "support/parallel.hpp"

namespace rkpd {

using namespace topology;

Membership::Membership(const Terrain& terrain, const Placement& placement, const Filter& filter)
    : terrain_(terrain),
      basins_(terrain),
      row_count_(filter.points().size()),
      starts_(terrain.killers[0].size() + 1) {
  const Buffer<Cell> nodes = placement.nearest_nodes(filter.points());
  const std::span<const double> weights = filter.weights();
  Buffer<Id> ids(nodes.size());
  for (Row row = 0; row < nodes.size(); ++row) {
    if (row % 4096 == 0) checkpoint();
    ids[row] = weights[row] > 0 ? basins_.basin_of(nodes[row]) : kNoCell;
    if (ids[row] != kNoCell) ++starts_[ids[row]];
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  members_.resize(starts_.back());
  for (Row row = nodes.size(); row-- > 0;) {
    if (ids[row] != kNoCell) members_[--starts_[ids[row]]] = {row, nodes[row]};
  }
}

std::vector<std::int64_t> Membership::labels(std::span<const Origin> components) const {
  const std::vector<std::int64_t> of_basins = basin_labels(components);
  std::vector<std::int64_t> result(row_count_, -1);
  for (Id basin = 0; basin < of_basins.size(); ++basin) {
    for (const Member& member : members_of(basin)) result[member.row] = of_basins[basin];
  }
  return result;
}

std::vector<std::int64_t> Membership::cluster_rows(std::span<const Origin> components,
                                                   std::size_t label) const {
  const std::vector<std::int64_t> of_basins = basin_labels(components);
  std::vector<Id> basins;
  for (Id basin = 0; basin < of_basins.size(); ++basin) {
    if (of_basins[basin] == static_cast<std::int64_t>(label)) basins.push_back(basin);
  }
  return rows_in(basins);
}

std::vector<std::int64_t> Membership::component_rows(Origin component) const {
  return rows_in(basins_.component(component.birth));
}

std::vector<std::int64_t> Membership::cycle_rows(std::size_t k, Origin origin, std::span<const Cell> nodes) {
  std::vector<Id> basins;
  for (const Cell node : nodes) basins.push_back(basins_.basin_of(node));
  std::erase(basins, kNoCell);
  std::sort(basins.begin(), basins.end());
  basins.erase(std::unique(basins.begin(), basins.end()), basins.end());
  // A basin reaches far into the clutter, so only the rows that are in by the middle of the bar count.
  const PerDimension<double>& heights = terrain_.gradient.heights;
  const double death = origin.death == kNoCell ? 0 : heights[k + 1][origin.death];
  return rows_in(basins, std::midpoint(heights[k][origin.birth], death));
}

std::span<const Membership::Member> Membership::members_of(Id basin) const {
  return {members_.data() + starts_[basin], members_.data() + starts_[basin + 1]};
}

std::vector<std::int64_t> Membership::rows_in(std::span<const Id> basins, double ceiling) const {
  std::vector<std::int64_t> found;
  for (const Id basin : basins) {
    checkpoint();
    for (const Member& member : members_of(basin)) {
      if (terrain_.filtration.height(member.node) <= ceiling) found.push_back(member.row);
    }
  }
  std::sort(found.begin(), found.end());
  return found;
}

std::vector<std::int64_t> Membership::basin_labels(std::span<const Origin> components) const {
  std::vector<Id> seeds;
  for (const Origin origin : components) seeds.push_back(origin.birth);
  return basins_.grow(seeds);
}

}  // namespace rkpd
