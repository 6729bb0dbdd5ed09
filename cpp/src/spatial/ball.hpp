#pragma once

#include <cmath>

#include "simd/ball.hpp"

namespace rkpd {

/// What to report of the smallest ball about a query that holds a given weight of points.
enum class Ball {
  radius,        ///< With unit weights, the distance to the k-th nearest point.
  rms_distance,  ///< The distance to measure. Points on the rim count in part.
};

/// Which balls a search is for, and what it reports.
struct BallRule {
  /// A sum of weights this close to the wanted one has reached it. Otherwise rounding could bring in a sliver
  /// of the next point, which may be very far away.
  static constexpr double kWeightMargin = 1e-12;

  double weight;
  Ball ball;

  simd::Quota quota() const { return {weight, weight * (1 - kWeightMargin)}; }
  bool needs_moment() const { return ball == Ball::rms_distance; }
  double value(simd::BallSums sums) const {
    return std::sqrt(needs_moment() ? sums.moment / weight : sums.radius2);
  }
};

}  // namespace rkpd
