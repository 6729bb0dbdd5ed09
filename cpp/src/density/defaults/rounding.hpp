#pragma once

#include "density/defaults/sites.hpp"

namespace rkpd {

/// The largest step to which a column is rounded, in the sites' lengths, or 0 if none shows. The gaps between
/// its levels, such as the planes of a z-stack, are no features.
double rounding_step(const Sites& sites);

}  // namespace rkpd
