#pragma once

#include <span>

#include "density/kernel.hpp"

namespace rkpd {

/// How far a diagram on the automatic grid may be from the exact one, as a share of the peak.
constexpr double automatic_accuracy(std::size_t dim) { return dim <= 2 ? 0.02 : 0.05; }

/// The largest step that gives that accuracy.
double automatic_step(const ScaledKernel& kernel, Points points, std::span<const double> weights);

}  // namespace rkpd
