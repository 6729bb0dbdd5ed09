#include "density/defaults/background.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "density/defaults/hull.hpp"
#include "support/gamma.hpp"
#include "support/parallel.hpp"

namespace rkpd {
namespace {

constexpr std::size_t kHullSample = 1024;
// For each dimension. More would cut into the tails of a Gaussian blob, whose flanks would then pass for a
// background.
constexpr double kTrim = 0.001;
// A ball grows around each probe until it holds this mass. Its rim may then touch a feature, so the rate is
// read from its middle, under a Gaussian whose width is this share of the radius.
constexpr double kBallMass = 16;
constexpr double kMiddle = 1.0 / 3;
// With fewer sites, every such ball would take in much of the cloud.
constexpr std::size_t kFewestSites = 3 * kBallMass;
// A ball lies in the background if that accounts for this share of its mass. Of Poisson balls, 96% pass.
constexpr double kExplainedShare = 0.6;
// The largest balls count in any case. In a clean cloud they lie in the holes, and their middles are empty.
constexpr double kLeastShareOfBalls = 0.04;
// Balls count by their volume, except this share of the largest: probes that stray outside the cloud would
// outweigh all the rest.
constexpr double kOversizeShare = 0.12;

// That of the Gaussian with the same volume.
double bandwidth_of_unit_ball(std::size_t dim) {
  return std::exp(-log_gamma_of_half(dim / 2.0 + 1) / dim) / std::numbers::sqrt2;
}

struct ProbeBall {
  double radius, middle_mass;
};

// Largest first.
std::vector<ProbeBall> grow_balls(const Sites& sites, Points probes) {
  const std::vector<double> radii = sites.radii_of_mass(probes, kBallMass);
  std::vector<ProbeBall> balls(probes.size());
  parallel_for(balls.size(), sites.query_grain(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      balls[i] = {radii[i], sites.mass_within(probes[i], radii[i], kMiddle * radii[i])};
    }
  });
  std::ranges::stable_sort(balls, std::greater<>(), &ProbeBall::radius);
  return balls;
}

}  // namespace

Background::Background(const Sites& sites)
    : Background(sites, sites.sample(kHullSample), kTrim * sites.dim()) {}

Background::Background(const Sites& sites, std::span<const Row> sample, double trim) {
  const Hull hull = probe_hull(sites, sample, trim);
  variances_ = hull.variances;
  bandwidth_per_radius_ = bandwidth_of_unit_ball(dim());
  if (sites.size() < kFewestSites) return;

  // Pool the balls from the largest down, as far as the pooled rate explains them.
  const std::vector<ProbeBall> balls = grow_balls(sites, {hull.probes, sites.dim()});
  if (balls.empty()) return;
  const double middle_share = std::pow(kMiddle / bandwidth_per_radius_, dim());
  const double heaviest_radius = balls[kOversizeShare * balls.size()].radius;
  double middle_mass = 0, covered = 0;
  for (std::size_t i = 0; i < balls.size() && balls[i].radius > 0; ++i) {
    const double own = coverage(kMiddle * balls[i].radius);
    const double weight = coverage(kMiddle * std::min(balls[i].radius, heaviest_radius));
    if (weight == 0) break;
    middle_mass += balls[i].middle_mass * weight / own;
    covered += weight;
    const bool explained = middle_mass / covered * own >= kExplainedShare * kBallMass * middle_share;
    if (explained) bare_share_ = (i + 1.0) / balls.size();
    if (explained || i <= kLeastShareOfBalls * balls.size()) mass_ = middle_mass / covered;
  }
}

// The share of the hull that a Gaussian covers. Along an axis shorter than the Gaussian it stops growing.
double Background::coverage(double bandwidth) const {
  double inverse_square = 1;
  for (const double variance : variances_) inverse_square *= 1 + 2 * variance / bandwidth / bandwidth;
  return 1 / std::sqrt(inverse_square);
}

}  // namespace rkpd
