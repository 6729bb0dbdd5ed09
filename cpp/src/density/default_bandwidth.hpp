#pragma once

#include <span>

#include "rkpd/points.hpp"

namespace rkpd {

/// The Gaussian kernel's bandwidth for a checked sample. `mass` is empty, or has mean 1 over its positive
/// entries.
double default_bandwidth(Points points, std::span<const double> mass);

}  // namespace rkpd
