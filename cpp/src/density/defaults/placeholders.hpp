#pragma once

#include <span>
#include <vector>

#include "rkpd/points.hpp"

namespace rkpd {

/// The masses, with 0 for the rows that hold a placeholder such as -9999: a code that is repeated exactly and
/// lies far from the rest of its column. Masses have mean 1, and none stand for all 1, in the result too.
std::vector<double> without_placeholders(Points points, std::span<const double> mass);

}  // namespace rkpd
