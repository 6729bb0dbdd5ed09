#pragma once

#include <span>

#include "density/sums/kernel_sums.hpp"

namespace rkpd {

struct Survey;

/// The default loss, in weighted kernel counts: a point's weight is 0 up to `zero`, and 1 from `full`.
struct CountRamp {
  double zero;
  double full;
};

/// No count is negative, so this keeps every point.
inline constexpr CountRamp kKeepAll{-2, -1};

/// The ramp that parts clutter from features; see docs/defaults.md. `counts` are those of the plain KDE with
/// the survey's sample weights, in the order of `sums.tree()`.
CountRamp fit_clutter(const Survey& survey, const KernelSums& sums, std::span<const double> counts);

}  // namespace rkpd
