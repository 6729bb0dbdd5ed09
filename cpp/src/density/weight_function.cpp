#include "density/weight_function.hpp"

#include "support/checks.hpp"

namespace rkpd {
namespace {

double excess_of(double z) { return (z - 1) * (z + 1); }

void check_scale(double scale) {
  require(scale >= 1e-100 && scale <= 1e100, "the loss's scale is ", scale,
          "; it must be positive, from 1e-100 to 1e100 (residuals lie between 0 and 1.42)");
}

void check(const Hampel& loss) {
  require(!loss.knots || !loss.quantiles, "Hampel has both knots and quantiles; give one of them");
  if (loss.ramp) {
    const auto [zero, full, lift] = *loss.ramp;
    require(!loss.quantiles, "Hampel has both a ramp and quantiles; give one of them");
    require(-1e100 <= zero && zero < full && full <= 1e100 && 0 <= lift && lift <= 1e100,
            "Hampel's ramp is (", zero, ", ", full, ", ", lift,
            "); it must be finite, with the first count below the second, and the third at least 0");
  }
  if (loss.knots) {
    const auto [a, b, c] = *loss.knots;
    require(1e-7 <= a && a <= b && b < c && c <= 1e100, "Hampel's knots are (", a, ", ", b, ", ", c,
            "); they must be finite, with 1e-7 <= a <= b < c");
  }
  if (loss.quantiles) {
    const auto [a, b, c] = *loss.quantiles;
    require(0 <= a && a <= b && b < c && c <= 1, "Hampel's quantiles are (", a, ", ", b, ", ", c,
            "); they must have 0 <= a <= b < c <= 1");
  }
}

void check(const Charbonnier& loss) {
  require(loss.alpha >= 1 && loss.alpha <= 2, "Charbonnier's alpha is ", loss.alpha,
          "; it must be from 1 to 2");
  check_scale(loss.scale);
}

void check(const Huber& loss) { check_scale(loss.scale); }
void check(const Cauchy& loss) { check_scale(loss.scale); }
void check(const Absolute&) {}
void check(const Squared&) {}

// The excess of a residual of 1e-6, which keeps the knots positive.
constexpr double kLeastExcess = 1e-12 - 1;

}  // namespace

void check_loss(const Loss& loss) {
  std::visit([](const auto& chosen) { check(chosen); }, loss);
}

HampelKnots::HampelKnots(double a, double b, double c) {
  a = std::max(a, kLeastExcess);
  b = std::max(b, a);
  c = std::max(c, b);
  shape_ = {a, b, c, residual(a), residual(c), (residual(c) + residual(b)) / (c - b)};
}

HampelKnots::HampelKnots(const std::array<double, 3>& knots)
    : HampelKnots(excess_of(knots[0]), excess_of(knots[1]), excess_of(knots[2])) {}

Hampel HampelKnots::loss() const {
  const double zb = residual(shape_.b);
  return {.knots = {{shape_.za, zb, std::max(shape_.zc, std::nextafter(zb, 2 * zb))}}};
}

WeightFunction weight_function(const Loss& loss) {
  return std::visit(
      []<class Chosen>(const Chosen& chosen) -> WeightFunction {
        if constexpr (std::is_same_v<Chosen, Hampel>) {
          if (!chosen.knots) throw std::invalid_argument("a fitted Hampel loss must hold its knots");
          return HampelKnots(*chosen.knots);
        } else {
          return chosen;
        }
      },
      loss);
}

}  // namespace rkpd
