#pragma once

#include <algorithm>
#include <cmath>
#include <variant>

#include "rkpd/loss.hpp"
#include "simd/hampel.hpp"

namespace rkpd {

// Residuals lie within about 1 / n of each other, near 1. So they are passed as their excess, z^2 - 1, which
// keeps every digit of those differences.

/// The excess at a place where the density, for the unit kernel, has this value.
inline double excess_at(double value, double squared_norm) { return squared_norm - 2 * value; }

inline double residual(double excess) { return std::sqrt(std::max(1 + excess, simd::kLeastSquaredResidual)); }

/// Hampel's loss with its knots as excesses.
class HampelKnots {
 public:
  HampelKnots(double a, double b, double c);
  explicit HampelKnots(const std::array<double, 3>& knots);

  Hampel loss() const;

  const simd::HampelShape& shape() const { return shape_; }

 private:
  simd::HampelShape shape_{};
};

inline double weight(const HampelKnots& knots, double excess) {
  return simd::hampel_weight(knots.shape(), excess, residual(excess));
}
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

/// Only ratios of weights matter. This factor gives weight 1 to Hampel's inliers, and under other losses to a
/// point of mean excess, -|f|^2.
template <class Phi>
double weight_scale(const Phi& phi, double squared_norm) {
  return std::is_same_v<Phi, HampelKnots> ? 1 : 1 / weight(phi, -squared_norm);
}

/// Throws std::invalid_argument if a parameter is out of range.
void check_loss(const Loss& loss);

/// A Hampel loss must have its knots.
WeightFunction weight_function(const Loss& loss);

}  // namespace rkpd
