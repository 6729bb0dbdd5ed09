#pragma once

#include "density/defaults/neighbour_limits.hpp"
#include "density/defaults/survey.hpp"

namespace rkpd {

/// The middle of a gap has less than this share of the mass at its ends.
inline constexpr double kGapDepth = 0.45;

/// Whether the mass `between` is below this share of that `around`, by more than chance, if sites come so
/// many to a clump.
bool is_gap(double around, double between, double depth, double clump = 1);

/// The widest bandwidth, up to `limits.widest`, that keeps the narrowest common gaps open.
double gap_limit(const Survey& survey, const NeighbourLimits& limits);

}  // namespace rkpd
