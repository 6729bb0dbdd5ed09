#pragma once

#include <cstddef>

#include "simd/dispatch.hpp"

namespace rkpd::simd {

/// A ball among points whose coordinates are first multiplied by `zoom`.
struct BallQuery {
  const double* centre;
  double zoom;
  double squared_radius;
  /// A point counts 2^(-taper r^2) times its mass. With 0 it counts in full.
  double taper;
};

struct BallMassKernels {
  /// The mass in the ball, of `count` points whose axes are `stride` apart. Null masses are all 1. Axes and
  /// masses are read up to a vector past their end.
  double (*mass_in_ball)(const BallQuery& ball, const double* axes, std::size_t stride, std::size_t dim,
                         const double* masses, std::size_t count);

  template <Isa>
  static const BallMassKernels& built_for();
};

}  // namespace rkpd::simd
