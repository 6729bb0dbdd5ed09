#pragma once

#include "rkpd/features.hpp"
#include "topology/source.hpp"

namespace rkpd {

/// A bar's cycle as a polyline or a mesh, in the source's coordinates.
Cycle draw_cycle(const topology::LatticeSource& source, std::size_t dim, Origin origin);

}  // namespace rkpd
