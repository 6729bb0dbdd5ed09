#pragma once

#include <cstddef>

#include "topology/gradient.hpp"

namespace rkpd::topology {

/// Marks a cell that kills a class, and so gives birth to none.
inline constexpr Id kKills = kNoCell - 1;

/// The persistence pairs of a gradient's critical cells, in dimensions up to `max_dim`. Entry [k][i] is the
/// (k + 1)-cell that kills the class born with k-cell i, or `kNoCell` if none does, or `kKills`.
PerDimension<Id> pair_cells(const Gradient& gradient, std::size_t max_dim);

}  // namespace rkpd::topology
