#pragma once

#include <cstddef>
#include <vector>

#include "rkpd/points.hpp"

namespace rkpd {

// For positions of sites, whose squares cannot overflow.

std::vector<double> centroid(Points points);
/// The position at this share of the way.
std::vector<double> along(const double* from, const double* to, std::size_t dim, double share);
std::vector<double> distances_from(const double* centre, Points points);

/// Whether the points of a group are nearer to each other than to the rest, in mean squares, as those of a
/// cluster are.
bool lies_apart(Points group, Points rest);

}  // namespace rkpd
