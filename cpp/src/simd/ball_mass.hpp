#pragma once

#include <cstddef>

#include "simd/dispatch.hpp"
#include "simd/nearest.hpp"

namespace rkpd::simd {

/// A ball among points whose coordinates are first multiplied by `zoom`.
struct BallQuery {
  const double* centre;
  double zoom;
  double squared_radius;
  /// A point counts 2^(-taper r^2) times its weight. With 0 it counts in full.
  double taper;
};

struct BallMassKernels {
  /// The weight in the ball of the points from `begin` to `end`.
  double (*mass_in_ball)(const BallQuery& ball, const Columns& points, std::size_t begin, std::size_t end);

  template <Isa>
  static const BallMassKernels& built_for();
};

}  // namespace rkpd::simd
