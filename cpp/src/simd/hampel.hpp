#pragma once

#include <cstddef>

#include "simd/dispatch.hpp"

namespace rkpd::simd {

/// Rounding blurs residuals below 1e-8, and losses divide by them.
inline constexpr double kLeastSquaredResidual = 1e-16;

/// Hampel's knots as excesses z^2 - 1, two of them as residuals z, and 1 / (c - b) in residuals.
struct HampelShape {
  double a, b, c;
  double za, zc;
  double slope;
};

/// phi, for one residual or a vector of them. Each file gets its own copy, for its own instruction set.
template <class T>
static T hampel_weight(const HampelShape& knots, T excess, T z) {
  const T zero{}, one = zero + 1;
  const T ramp = excess <= knots.b ? z + knots.zc : (knots.c - excess) * knots.slope;
  return excess <= knots.a ? one : excess >= knots.c ? zero : knots.za * ramp / (z * (z + knots.zc));
}

struct HampelKernels {
  /// Sets `wanted` to phi at the excesses `norm - per_count * counts`, and returns its largest distance from
  /// `applied`.
  double (*reweigh)(const HampelShape& knots, double norm, double per_count, const double* counts,
                    const double* applied, double* wanted, std::size_t size);

  template <Isa>
  static const HampelKernels& built_for();
};

}  // namespace rkpd::simd
