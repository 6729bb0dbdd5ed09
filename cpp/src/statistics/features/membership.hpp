#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "density/filter.hpp"
#include "support/checks.hpp"
#include "topology/bars.hpp"
#include "topology/basins.hpp"
#include "topology/placement.hpp"

namespace rkpd {

/// The input rows that have weight, grouped by the basin that they lie in. Lists of rows ascend.
class Membership {
 public:
  /// It keeps a reference to the terrain.
  Membership(const topology::Terrain& terrain, const topology::Placement& placement, const Filter& filter);

  /// For each row, the place in `components` of the one that it belongs to, or -1.
  std::vector<std::int64_t> labels(std::span<const Origin> components) const;
  /// The rows with one of those labels.
  std::vector<std::int64_t> cluster_rows(std::span<const Origin> components, std::size_t label) const;
  /// The rows that a component holds just before it dies.
  std::vector<std::int64_t> component_rows(Origin component) const;
  /// The rows that form a bar of dimension k, given the nodes along its cycle. One call at a time.
  std::vector<std::int64_t> cycle_rows(std::size_t k, Origin origin, std::span<const topology::Cell> nodes);

 private:
  struct Member {
    Row row;
    topology::Cell node;
  };

  std::span<const Member> members_of(topology::Id basin) const;
  std::vector<std::int64_t> rows_in(std::span<const topology::Id> basins,
                                    double ceiling = std::numeric_limits<double>::infinity()) const;
  std::vector<std::int64_t> basin_labels(std::span<const Origin> components) const;

  const topology::Terrain& terrain_;
  topology::Basins basins_;
  std::size_t row_count_;
  std::vector<Row> starts_;  // Of each basin's members.
  Buffer<Member> members_;
};

}  // namespace rkpd
