#pragma once

#include <span>

#include "topology/source.hpp"

namespace rkpd::topology {

/// A point well inside a cycle of k-cells, where possible in empty space. It stands for the death of a
/// density's loop or void at level 0, when all of the empty space enters at once.
Location interior_point(const LatticeSource& source, std::size_t k, std::span<const Cell> cycle);

}  // namespace rkpd::topology
