#include "statistics/features/filter_source.hpp"

#include <algorithm>

#include "topology/interior.hpp"

namespace rkpd {

using namespace topology;

// A basin this many nodes from a cycle belongs to it: one bandwidth on an automatic grid.
constexpr int kCycleReach = 2;

FilterSource::FilterSource(std::shared_ptr<const Filter> filter, std::optional<Grid> grid, const Field& field,
                           Persistence& persistence)
    : LatticeSource(persistence),
      filter_(std::move(filter)),
      grid_(std::move(grid)),
      placement_(field, persistence.lattice) {}

const Membership& FilterSource::membership() const {
  const Turn turn(*this);
  return lazy_membership();
}

Membership& FilterSource::lazy_membership() const {
  if (!membership_) membership_.emplace(terrain(), placement_, *filter_);
  return *membership_;
}

std::vector<double> FilterSource::locations(std::size_t k, std::span<const Origin> origins, End end) const {
  std::vector<double> rows = LatticeSource::locations(k, origins, end);
  if (k == 0 || end == End::birth) return rows;
  const Turn turn(*this);
  for (std::size_t i = 0; i < origins.size(); ++i) {
    if (origins[i].death != kNoCell) continue;
    const std::pair key(k, origins[i].birth);
    if (!interior_points_.contains(key))
      interior_points_.emplace(key, interior_point(*this, k, cycle(k, origins[i])));
    std::copy_n(interior_points_[key].begin(), dim(), &rows[i * dim()]);
  }
  return rows;
}

std::vector<std::int64_t> FilterSource::rows(std::size_t k, Origin origin) const {
  const Turn turn(*this);
  if (k == 0) return lazy_membership().component_rows(origin);
  return lazy_membership().cycle_rows(k, origin, lattice().nodes_near(cycle(k, origin), kCycleReach));
}

}  // namespace rkpd
