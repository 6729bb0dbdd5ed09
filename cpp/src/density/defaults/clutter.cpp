#include "density/defaults/clutter.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "density/defaults/geometry.hpp"

namespace rkpd {
namespace {

// Counts here are those of `Counts`. The constants were chosen on scenes like those of bench/recovery.py,
// with other seeds than it reports. docs/defaults.md gives the reasons at length.

// Even clutter with less than this share of the features' count is checked between them.
constexpr double kFaintClutter = 0.1;
// The densest share of the sites outlines the features, even under twice their number of clutter points.
constexpr double kDenseShare = 0.3;
constexpr double kDenseTrim = 0.02;
// If the kernel covers more of that outline, it has no room between features.
constexpr double kMostInnerCoverage = 0.3;
constexpr double kLeastInnerContrast = 2.3;
// With more of the sites far below it, the rate is just one level on the flank of a skewed cloud.
constexpr double kMostFarBelow = 0.28;
// A few tail points between clean features look like this much clutter.
constexpr double kLeastClutterShare = 0.025;
// Values of `Counts::valley`. Overlapping Gaussian blobs give about 1, and a plate under clutter up to 1.5.
constexpr double kDeepValley = 0.15, kClearValley = 0.58, kNoValley = 0.7, kSlope = 2;

// The level between features may be the pass between overlapping blobs, and a third blob may be no higher.
// Clutter also fills the space around them: a haze with 0.4 of its inner rate, and most blobs' tails with
// less than 0.2.
constexpr double kTailShare = 0.25, kHazeShare = 0.37;
// A pass is not level over more of the hull of the dense sites than this.
constexpr double kMostBareOnAPass = 0.33;
// Above this share of the features' count a mistake costs more, so the rate must be nearly even.
constexpr double kStrongClutter = 0.27, kEvenShare = 0.75, kBareOnALine = 0.55;
// In multiples of the distance from the middle of the dense sites to the farthest of them.
constexpr double kNearRadii = 1.6;
constexpr double kWideTrim = 0.01;

// 0 at `from`, 1 at `to`, and level beyond them.
double rise(double x, double from, double to) { return std::clamp((x - from) / (to - from), 0.0, 1.0); }

// Clutter that fills the hull. The more of the hull is bare, the less of a valley it must show.
double even_clutter(const Survey& survey, const Counts& counts, double bandwidth) {
  const auto& [sites, background] = survey;
  const double clutter = background.under_gaussian(bandwidth), bare = background.bare_share();
  // The tails of a Gaussian blob leave less of its hull bare than this.
  const double least_bare = 0.3 + std::max(3 / std::sqrt(sites.size()), 0.07);
  // The middle of a uniform box stands less high than this above the rate that its edges pull down.
  const double least_contrast = std::pow(1.33, std::max<std::size_t>(background.dim(), 2));
  const double highest_valley = std::lerp(kNoValley, kSlope, rise(bare, least_bare, least_bare + 0.1));
  const bool apart =
      counts.features(clutter) > least_contrast * clutter && counts.valley(clutter) < highest_valley;
  return bare > least_bare && apart ? clutter : 0;
}

std::span<const Row> dense_sites(const Counts& counts) {
  return counts.sites().last(std::ceil(kDenseShare * counts.sites().size()));
}

const double* farthest_from(const double* origin, Points points) {
  const std::vector<double> distances = distances_from(origin, points);
  return points[std::ranges::max_element(distances) - distances.begin()];
}

// Halfway between two opposite points. The centroid would follow the side that happens to be denser.
std::vector<double> middle_of(Points points) {
  const double* one = farthest_from(centroid(points).data(), points);
  return along(one, farthest_from(one, points), points.dim, 0.5);
}

std::vector<Row> near_the_dense(const Sites& sites, const Counts& counts, std::span<const Row> candidates) {
  const std::size_t dim = sites.dim();
  const std::vector<double> dense = sites.positions(dense_sites(counts));
  const std::vector<double> centre = middle_of({dense, dim});
  const double radius = kNearRadii * std::ranges::max(distances_from(centre.data(), {dense, dim}));
  const std::vector<double> distances = distances_from(centre.data(), {sites.positions(candidates), dim});
  std::vector<Row> near;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    if (distances[i] <= radius) near.push_back(candidates[i]);
  }
  return near;
}

// From 0 to 1, how far `clutter` is borne out around the features, between which lies `inner`.
double trust_in_surroundings(const Survey& survey, const Counts& counts, const Background& inner,
                             double clutter, double bandwidth) {
  const auto& [sites, overall] = survey;
  const double even = inner.under_gaussian(bandwidth);
  // A line has no holes, so there anything between features may be a pass.
  const bool must_be_even = overall.dim() == 1 || even > kStrongClutter * counts.features(even);
  if (!must_be_even && overall.under_gaussian(bandwidth) >= kHazeShare * clutter) return 1;
  if (!must_be_even && inner.bare_share() > kMostBareOnAPass) return 1;
  // Sites far below that count widen the hull.
  const std::span<const Row> occupied = counts.sites().subspan(counts.below(even / 4));
  const Background wide(sites, occupied, kWideTrim);
  const double around = wide.under_gaussian(bandwidth);
  if (overall.dim() == 1 && wide.bare_share() <= kBareOnALine) return 0;
  if (must_be_even) return around > kEvenShare * even ? 1 : 0;
  if (around >= kHazeShare * clutter) return 1;
  // Outliers that lie close together widen it too, but then the rate is still even near the features.
  const Background near(sites, near_the_dense(sites, counts, occupied), kWideTrim);
  if (near.under_gaussian(bandwidth) > kEvenShare * even) return 1;
  return rise(around / clutter, kTailShare, kHazeShare);
}

// Sparse or uneven clutter still shows between the features, where it matters. So do the flanks of
// overlapping blobs, which is why this asks for more contrast and a deeper valley.
double clutter_between_features(const Survey& survey, const Counts& counts, double bandwidth) {
  const auto& [sites, overall] = survey;
  const Background inner(sites, dense_sites(counts), kDenseTrim);
  const double even = inner.under_gaussian(bandwidth), features = counts.features(even);
  if (even > kMostInnerCoverage * inner.mass()) return 0;
  if (features <= kLeastInnerContrast * even) return 0;
  if (counts.below(even / 4) > kMostFarBelow * counts.values().size()) return 0;
  if (std::max(inner.mass(), overall.mass()) < kLeastClutterShare * sites.size()) return 0;

  // Clutter that half fills the valley lies in streaks and patches. The sites below the features show them.
  const double patches = counts.values()[counts.below(std::sqrt(even * features)) / 2];
  const double clutter =
      std::lerp(even, std::max(even, patches), rise(counts.valley(even), kDeepValley, 2 * kDeepValley));
  const double trusted = clutter * rise(counts.valley(clutter), kNoValley, kClearValley);
  return trusted > 0 ? trusted * trust_in_surroundings(survey, counts, inner, trusted, bandwidth) : 0;
}

}  // namespace

double clutter_count(const Survey& survey, const Counts& counts, double bandwidth) {
  const double even = even_clutter(survey, counts, bandwidth);
  if (even >= kFaintClutter * counts.features(even)) return even;
  // Outliers all around may have widened the hull, and thinned the rate in it.
  const double inner = clutter_between_features(survey, counts, bandwidth);
  return inner > 2 * even ? inner : even;
}

}  // namespace rkpd
