#pragma once

#include <array>
#include <span>
#include <vector>

#include "topology/node_map.hpp"
#include "topology/paths.hpp"
#include "topology/terrain.hpp"

namespace rkpd::topology {

/// A basin is the set of nodes whose steepest descent ends at one critical vertex, and has that vertex's id.
/// For a density, descent leads to a peak.
class Basins {
 public:
  explicit Basins(const Terrain& terrain);

  /// `kNoCell` where a density is 0 all around.
  Id basin_of(Cell node);

  /// For each basin, the place in `seeds` of the component that takes it in, or -1 if none does. Components
  /// join as they do in the filtration, except that two with seeds stay apart (Chazal et al., 2013).
  std::vector<std::int64_t> grow(std::span<const Id> seeds) const;

  /// The basins of a component just before it dies.
  std::vector<Id> component(Id basin) const;

 private:
  const Terrain& terrain_;
  NodeMap<Id> known_;
  PathFollower follower_;
  std::vector<Cell> path_;
  std::vector<std::array<Id, 2>> passes_;  ///< The basins beside each edge that joins components, in order.
  std::vector<std::vector<Id>> absorbed_;  ///< The components that die into each.
};

}  // namespace rkpd::topology
