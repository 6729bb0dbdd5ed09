#pragma once

#include <vector>

#include "rkpd/cubical.hpp"
#include "topology/bars.hpp"
#include "topology/filtration.hpp"

namespace rkpd::topology {

/// The bars of dimensions 0 to `max_dim`, in no order, by the quickest way for the array. Origins are
/// positions in it. A bar that never dies has its birth for both.
std::vector<Bars> array_bars(const ArrayView& array, const CubicalOptions& options, std::size_t max_dim);

}  // namespace rkpd::topology
