#pragma once

#include <span>

#include "spatial/kd_tree.hpp"

namespace rkpd {

/// Computed positions that should be equal, as on a periodic orbit, differ in their last bits. If most of
/// these points do, it returns them without those bits, in input order. Otherwise it returns nothing. `walk`
/// lists the tree's positions so that neighbours follow each other.
Buffer<double> without_float_noise(const KdTree& tree, std::span<const Row> walk);

}  // namespace rkpd
