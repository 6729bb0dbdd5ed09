#pragma once

#include <span>

#include "density/kernel_sums.hpp"

namespace rkpd {

/// The default loss, in weighted kernel counts: a point's weight is 0 up to `zero`, and 1 from `full`.
struct CountRamp {
  double zero;
  double full;
};

/// No count is negative, so this keeps every point.
inline constexpr CountRamp kKeepAll{-2, -1};

struct ClutterFit {
  CountRamp ramp;
  /// The weights to iterate from, in tree order. All 1 if empty.
  Buffer<double> start;
};

/// `mass` (empty if all 1, else with mean 1 over its positive entries) and the plain KDE's `counts` are in
/// the order of `sums.tree()`. `points` is the cloud in input order.
ClutterFit fit_clutter(Points points, const KernelSums& sums, std::span<const double> mass,
                       std::span<const double> counts);

}  // namespace rkpd
