#pragma once

#include <cstddef>
#include <vector>

#include "rkpd/points.hpp"

namespace rkpd {

/// Levels show as stripes only if each holds more points than there are levels, so this many points reveal
/// them in a cloud of millions.
inline constexpr std::size_t kRoundingSample = 2048;

/// The step to which each column is rounded, or 0 where none shows. The gaps between a column's levels, such
/// as the planes of a z-stack, are no features.
std::vector<double> rounding_steps(Points points);

}  // namespace rkpd
