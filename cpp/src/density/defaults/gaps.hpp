#pragma once

#include "density/defaults/neighbour_limits.hpp"
#include "density/defaults/survey.hpp"

namespace rkpd {

/// The widest bandwidth, up to `limits.widest`, that keeps the narrowest common gaps open.
double gap_limit(const Survey& survey, const NeighbourLimits& limits);

}  // namespace rkpd
