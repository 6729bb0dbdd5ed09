#pragma once

#include <span>
#include <vector>

#include "topology/representatives.hpp"

namespace rkpd::topology {

/// The edges, in order, of a loop through a bar's birth edge. It keeps to the nodes that enter first,
/// which for a density is the ridge.
std::vector<Cell> ridge_loop(const Terrain& terrain, Representatives& representatives, Origin origin);

/// The nodes along a loop's edges, with the first repeated at the end.
std::vector<Cell> loop_nodes(const Lattice& lattice, std::span<const Cell> edges);

/// Crosses squares diagonally where they lie wholly at or below the loop's own height.
std::vector<Cell> cut_corners(const Filtration& filtration, std::span<const Cell> nodes);

}  // namespace rkpd::topology
