#pragma once

#include <vector>

#include "rkpd/cubical.hpp"
#include "topology/bars.hpp"
#include "topology/filtration.hpp"

namespace rkpd::topology {

/// Whether `plane_bars` takes an array. It needs two axes, and rows short enough to be a unit of work.
bool is_plane(const ArrayView& array);

/// The bars of dimension 0, and with `loops` of dimension 1, in no order. Origins are positions in the array.
/// It gives the same bars as `Persistence` several times sooner, but no cells to trace cycles along.
std::vector<Bars> plane_bars(const ArrayView& array, bool superlevel, Cells cells, bool loops);

}  // namespace rkpd::topology
