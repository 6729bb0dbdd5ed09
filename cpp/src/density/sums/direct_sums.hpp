#pragma once

#include <span>

#include "density/sums/layers.hpp"
#include "density/sums/plan.hpp"

namespace rkpd {

/// Adds this layer and all later ones, for each of the plan's direct sources, to the targets within reach.
void add_direct_sums(const Layer& layer, const KdTree& tree, const Plan& plan, const KdTree& targets,
                     std::span<double> sums);

/// One source against one target, in nanoseconds.
double pair_cost(const ScaledKernel& kernel, std::size_t dim);

}  // namespace rkpd
