#include "density/defaults/clutter.hpp"

#include <algorithm>
#include <cmath>

namespace rkpd {
namespace {

// Counts here are those of `Counts`. The constants were chosen on scenes like those of bench/recovery.py,
// with other seeds than it reports. docs/defaults.md gives the reasons at length.

// Even clutter with less than this share of the features' count is checked between them.
constexpr double kFaintClutter = 0.05;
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

// Above this share of the features' count, the level between them may be the pass between overlapping blobs,
// and a third blob may be no higher. It is clutter only if most of that rate also fills much of the space
// around them.
constexpr double kStrongClutter = 0.27, kEvenShare = 0.75, kBareOnALine = 0.55;
constexpr double kWideTrim = 0.002;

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

// Within the hull of all but the sites far below this count, such as outliers.
bool surrounds_features(const Sites& sites, const Counts& counts, double clutter, double bandwidth) {
  const Background wide(sites, counts.sites().subspan(counts.below(clutter / 4)), kWideTrim);
  return wide.under_gaussian(bandwidth) > kEvenShare * clutter &&
         (wide.dim() > 1 || wide.bare_share() > kBareOnALine);
}

// Sparse or uneven clutter still shows between the features, where it matters. So do the flanks of
// overlapping blobs, which is why this asks for more contrast and a deeper valley.
double clutter_between_features(const Survey& survey, const Counts& counts, double bandwidth) {
  const auto& [sites, overall] = survey;
  const auto dense = counts.sites().last(std::ceil(kDenseShare * counts.sites().size()));
  const Background inner(sites, dense, kDenseTrim);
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
  // A line has no holes, so there anything between features may be a pass.
  const bool may_be_a_pass = even > kStrongClutter * features || overall.dim() == 1;
  return trusted > 0 && may_be_a_pass && !surrounds_features(sites, counts, even, bandwidth) ? 0 : trusted;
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
