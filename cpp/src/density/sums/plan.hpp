#pragma once

#include <functional>
#include <vector>

#include "density/sums/box.hpp"
#include "density/sums/sources.hpp"

namespace rkpd {

/// Sources summed on one lattice.
struct Patch {
  Box box;
  Sources sources;
};

/// Each source is in one patch or one direct run.
struct Plan {
  std::vector<Patch> patches;
  std::vector<Sources> direct;
  double cost = 0;  ///< In nanoseconds.

  /// The patches' sources, in `list` if they are not all of `planned`.
  Sources on_lattices(Sources planned, SourceList& list) const;
};

/// A source on a lattice still has the later layers to go, so the lattice must win by this factor.
inline constexpr double kLaterLayersCost = 1.5;

/// Chooses, region by region, between a lattice and direct sums. So a dense clump, a sparse halo and a far
/// outlier in one cloud each take the cheaper way, and no lattice spans the empty space between them.
class Planner {
 public:
  /// For sources in a box, in nanoseconds.
  struct Costs {
    double direct_per_source;
    double lattice_per_source;
    double lattice_fixed;
  };

  /// Boxes no longer than `resolution` are not divided.
  Planner(const KdTree& tree, double resolution, const std::function<Costs(const Box&)>& costs);

  Plan plan(Sources sources) const;

 private:
  struct Region {
    KdTree::NodeId node;
    Costs costs;
    std::size_t right;  // The left part is the next region. 0 if there are no parts.
  };

  void divide(KdTree::NodeId id, double resolution);
  void plan_region(std::size_t index, Sources sources, Plan& plan) const;

  const KdTree& tree_;
  std::vector<Region> regions_;
};

}  // namespace rkpd
