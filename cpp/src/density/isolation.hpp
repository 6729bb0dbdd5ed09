#pragma once

#include <span>

#include "density/kernel.hpp"

namespace rkpd {

/// Whether the points with mass lie at several places, none of whose kernels touches another. Repeats of a
/// row are one place. An empty `mass` is all 1.
bool every_point_alone(Points points, std::span<const double> mass, const ScaledKernel& kernel);

}  // namespace rkpd
