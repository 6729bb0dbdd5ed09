#pragma once

#include "topology/gradient.hpp"
#include "topology/pairing.hpp"

namespace rkpd::topology {

/// Enters the pairs of dimension 0 in `killers`, and with `voids` those of the top dimension too. Both come
/// from merging the components of a graph, which is far quicker than reducing a matrix.
void pair_by_merging(const Gradient& gradient, bool voids, PerDimension<Id>& killers);

}  // namespace rkpd::topology
