#pragma once

#include <span>

#include "rkpd/points.hpp"

namespace rkpd {

/// A twentieth, or less where balls of that mass would fill the cloud's gaps, or more on coarse counts. See
/// docs/dtm.md.
double default_mass(Points points, std::span<const double> sample_weight);

}  // namespace rkpd
