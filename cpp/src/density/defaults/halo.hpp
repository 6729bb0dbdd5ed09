#pragma once

#include <optional>

#include "density/count_ramp.hpp"
#include "density/defaults/counts.hpp"

namespace rkpd {

/// In many dimensions clutter leaves no measurable rate: it is a halo of far points around the features.
/// Returns the range of counts that parts such a halo from them, if there is one.
std::optional<CountRamp> find_halo(const Sites& sites, const Counts& counts);

}  // namespace rkpd
