#include <algorithm>
#include <cmath>
#include <numbers>

#include "density/kernel_density.hpp"
#include "statistics/bands/bands.hpp"
#include "support/checks.hpp"

namespace rkpd {
namespace {

constexpr auto kWayOut = "; use Charbonnier() or a plain KDE, or a bootstrap";
// No two points of the feature space's unit ball are further apart, so the theorem reads the loss here.
constexpr double kFarthest = 2;

// rho' and the lesser of phi and rho'' at the farthest residual: M and mu / 2, for any multiple of rho.
struct Constants {
  double slope;
  double curvature;
};

Constants constants(const Squared&) { return {kFarthest, 1}; }

Constants constants(const Huber& loss) {
  require(loss.scale > kFarthest,
          "Theorem 4.4 needs mu > 0, and Huber's loss has no curvature beyond its scale of ", loss.scale,
          kWayOut);
  return constants(Squared{});
}

Constants constants(const Charbonnier& loss) {
  const double square = std::pow(kFarthest / loss.scale, 2);
  return {kFarthest, (1 + (loss.alpha - 1) * square) / (1 + square)};
}

Constants constants(const Absolute&) {
  refuse("Theorem 4.4 needs mu > 0, and the absolute loss has no curvature", kWayOut);
}

Constants constants(const Cauchy&) {
  refuse("Theorem 4.4 needs a convex loss, and Cauchy's is not", kWayOut);
}

Constants constants(const Hampel&) {
  refuse("Theorem 4.4 needs a convex loss, and Hampel's is not", kWayOut);
}

// From eq. 24, with the least gamma allowed. C = 1 meets C > 3 - log(9 a) for every a > 1.
double xi(double n, Entropy entropy) {
  const auto [a, p] = entropy;
  const double gamma = 12 / std::sqrt(std::numbers::ln2);
  if (p < 0.5) return gamma * std::pow(a, p) / ((1 - 2 * p) * std::sqrt(n));
  if (p == 0.5) return gamma * std::sqrt(a) * std::log(std::max(n, 2.0)) / std::sqrt(n);
  return gamma * p * std::sqrt(a) / ((2 * p - 1) * std::pow(n, 1 / (4 * p)));
}

}  // namespace

std::vector<ConfidenceBand::Edge> theorem_edges(const Filter& filter, const BandOptions& options) {
  const KernelDensity* density = filter.density();
  if (!density) refuse("Theorem 4.4 is about kernel densities, not the DTM; use a bootstrap");
  const DensityFit& fit = density->fit();
  const Constants loss = std::visit([](const auto& chosen) { return constants(chosen); }, fit.loss);
  require(std::all_of(fit.sample_weight.begin(), fit.sample_weight.end(),
                      [](double mass) { return mass == 0 || mass == 1; }),
          "Theorem 4.4 needs equal sample weights; use a bootstrap");
  const Entropy entropy = options.entropy.value_or(Entropy{1, 0});
  require(!options.entropy || (entropy.a > 1 && entropy.a <= 1e100 && entropy.p > 0 && entropy.p < 1),
          "entropy is (", entropy.a, ", ", entropy.p,
          "); Theorem 4.4 needs (a, p) with 1 < a <= 1e100 and 0 < p < 1");

  const double n = static_cast<double>(filter.points().size() -
                                       std::count(fit.sample_weight.begin(), fit.sample_weight.end(), 0.0));
  const double error =
      loss.slope / loss.curvature * (xi(n, entropy) + std::sqrt(-2 * std::log(options.alpha) / n));
  return {ConfidenceBand::Edge{{0, 2 * error}}};
}

}  // namespace rkpd
