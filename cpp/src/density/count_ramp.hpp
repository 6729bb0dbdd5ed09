#pragma once

namespace rkpd {

/// The default loss, in weighted kernel counts: a point's weight is 0 up to `zero`, and 1 from `full`.
struct CountRamp {
  double zero;
  double full;
  /// The first step, from the plain KDE, takes a ramp that is this much higher.
  double first_lift = 0;
};

/// No count is negative, so this keeps every point.
inline constexpr CountRamp kKeepAll{-2, -1};

}  // namespace rkpd
