#include "statistics/features_source.hpp"

#include <algorithm>
#include <numeric>

#include "support/checks.hpp"
#include "support/parallel.hpp"
#include "topology/basins.hpp"
#include "topology/interior.hpp"

namespace rkpd {

using namespace topology;

// A basin this many nodes from a cycle belongs to it: one bandwidth on an automatic grid.
constexpr int kCycleReach = 2;

/// The rows that have weight, grouped by basin.
struct FilterSource::Membership {
  struct Member {
    Row row;
    Cell node;
  };

  Membership(const Terrain& terrain, const Placement& placement, const Filter& filter)
      : filtration(terrain.filtration), basins(terrain), starts(terrain.killers[0].size() + 1) {
    const Buffer<Cell> nodes = placement.nearest_nodes(filter.points());
    const std::span<const double> weights = filter.weights();
    Buffer<Id> ids(nodes.size());
    for (Row row = 0; row < nodes.size(); ++row) {
      if (row % 4096 == 0) checkpoint();
      ids[row] = weights[row] > 0 ? basins.basin_of(nodes[row]) : kNoCell;
      if (ids[row] != kNoCell) ++starts[ids[row]];
    }
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    members.resize(starts.back());
    for (Row row = nodes.size(); row-- > 0;) {
      if (ids[row] != kNoCell) members[--starts[ids[row]]] = {row, nodes[row]};
    }
  }

  std::span<const Member> of(Id basin) const {
    return {members.data() + starts[basin], members.data() + starts[basin + 1]};
  }

  /// In ascending order.
  std::vector<std::int64_t> rows(std::span<const Id> ids,
                                 double ceiling = std::numeric_limits<double>::infinity()) const {
    std::vector<std::int64_t> found;
    for (const Id basin : ids) {
      checkpoint();
      for (const Member& member : of(basin)) {
        if (filtration.height(member.node) <= ceiling) found.push_back(member.row);
      }
    }
    std::sort(found.begin(), found.end());
    return found;
  }

  std::vector<std::int64_t> basin_labels(std::span<const Origin> components) const {
    std::vector<Id> seeds;
    for (const Origin origin : components) seeds.push_back(origin.birth);
    return basins.grow(seeds);
  }

  const Filtration& filtration;
  Basins basins;
  std::vector<Row> starts;
  Buffer<Member> members;
};

FilterSource::FilterSource(std::shared_ptr<const Filter> filter, std::optional<Grid> grid, const Field& field,
                           Persistence& persistence)
    : LatticeSource(persistence),
      filter_(std::move(filter)),
      grid_(std::move(grid)),
      placement_(field, persistence.lattice) {}

FilterSource::~FilterSource() = default;

FilterSource::Membership& FilterSource::membership() const {
  const std::lock_guard lock(mutex_);
  if (!membership_) membership_ = std::make_unique<Membership>(terrain(), placement_, *filter_);
  return *membership_;
}

std::vector<double> FilterSource::locations(std::size_t k, std::span<const Origin> origins, End end) const {
  std::vector<double> rows = LatticeSource::locations(k, origins, end);
  if (k == 0 || end == End::birth) return rows;
  const std::lock_guard lock(mutex_);
  for (std::size_t i = 0; i < origins.size(); ++i) {
    if (origins[i].death != kNoCell) continue;
    const std::pair key(k, origins[i].birth);
    if (!interior_points_.contains(key))
      interior_points_.emplace(key, interior_point(*this, k, cycle(k, origins[i])));
    std::copy_n(interior_points_[key].begin(), dim(), &rows[i * dim()]);
  }
  return rows;
}

std::vector<std::int64_t> FilterSource::labels(std::span<const Origin> components) const {
  const Membership& all = membership();
  const std::vector<std::int64_t> basin_labels = all.basin_labels(components);
  std::vector<std::int64_t> result(filter_->points().size(), -1);
  for (Id basin = 0; basin < basin_labels.size(); ++basin) {
    for (const Membership::Member& member : all.of(basin)) result[member.row] = basin_labels[basin];
  }
  return result;
}

std::vector<std::int64_t> FilterSource::cluster_rows(std::span<const Origin> components,
                                                     std::size_t label) const {
  const Membership& all = membership();
  const std::vector<std::int64_t> basin_labels = all.basin_labels(components);
  std::vector<Id> basins;
  for (Id basin = 0; basin < basin_labels.size(); ++basin) {
    if (basin_labels[basin] == static_cast<std::int64_t>(label)) basins.push_back(basin);
  }
  return all.rows(basins);
}

std::vector<std::int64_t> FilterSource::rows(std::size_t k, Origin origin) const {
  const std::lock_guard lock(mutex_);
  Membership& all = membership();
  if (k == 0) return all.rows(all.basins.component(origin.birth));
  std::vector<Id> basins;
  for (const Cell node : lattice().nodes_near(cycle(k, origin), kCycleReach))
    basins.push_back(all.basins.basin_of(node));
  std::erase(basins, kNoCell);
  std::sort(basins.begin(), basins.end());
  basins.erase(std::unique(basins.begin(), basins.end()), basins.end());
  // A basin reaches far into the clutter, so only the rows that are in by the middle of the bar count.
  const PerDimension<double>& heights = terrain().gradient.heights;
  const double death = origin.death == kNoCell ? 0 : heights[k + 1][origin.death];
  return all.rows(basins, std::midpoint(heights[k][origin.birth], death));
}

}  // namespace rkpd
