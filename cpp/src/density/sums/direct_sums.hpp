#pragma once

#include <span>

#include "density/kernel.hpp"
#include "density/sums/plan.hpp"

namespace rkpd {

/// Adds `scale` times the kernel of each of the plan's direct sources to the targets within `reach` of it.
void add_direct_sums(const ScaledKernel& kernel, double scale, double reach, const KdTree& tree,
                     const Plan& plan, const KdTree& targets, std::span<double> sums);

/// One source against one target, in nanoseconds.
double pair_cost(const ScaledKernel& kernel, std::size_t dim);

}  // namespace rkpd
