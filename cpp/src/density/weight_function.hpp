#pragma once

#include <algorithm>
#include <cmath>
#include <variant>

#include "rkpd/loss.hpp"

namespace rkpd {

// Residuals lie within about 1 / n of each other, near 1. So they are passed as their excess, z^2 - 1, which
// keeps every digit of those differences.

/// The excess at a place where the density, for the unit kernel, has this value.
inline double excess_at(double value, double squared_norm) { return squared_norm - 2 * value; }

/// Rounding blurs residuals below 1e-8, and the absolute loss divides by them.
inline double residual(double excess) { return std::sqrt(std::max(1 + excess, 1e-16)); }

/// Hampel's loss with its knots as excesses.
class HampelKnots {
 public:
  HampelKnots(double a, double b, double c);
  explicit HampelKnots(const std::array<double, 3>& knots);

  Hampel loss() const;

  friend double weight(const HampelKnots& knots, double excess) {
    if (excess <= knots.a_) return 1;
    if (excess >= knots.c_) return 0;
    const double z = residual(excess);
    if (excess <= knots.b_) return knots.za_ / z;
    return knots.za_ * (knots.c_ - excess) * knots.slope_ / (z * (knots.zc_ + z));
  }

 private:
  double a_, b_, c_;
  double za_, zc_;
  double slope_;  // 1 / (c - b), in residuals.
};

inline double weight(const Huber& loss, double excess) {
  return std::min(1.0, loss.scale / residual(excess));
}
inline double weight(const Absolute&, double excess) { return 1 / residual(excess); }
inline double weight(const Squared&, double) { return 1; }

inline double weight(const Cauchy& loss, double excess) {
  const double z = residual(excess) / loss.scale;
  return 1 / (1 + z * z);
}

inline double weight(const Charbonnier& loss, double excess) {
  const double base = weight(Cauchy{loss.scale}, excess);
  return loss.alpha == 1 ? std::sqrt(base) : std::pow(base, 1 - loss.alpha / 2);
}

/// A loss whose parameters are all known. `weight(loss, excess)` is its phi, scaled to phi(0) = 1 where that
/// is finite.
using WeightFunction = std::variant<HampelKnots, Huber, Charbonnier, Cauchy, Absolute, Squared>;

/// A Hampel loss must have its knots.
WeightFunction weight_function(const Loss& loss);

}  // namespace rkpd
