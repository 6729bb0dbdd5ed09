#include "density/defaults/sparse_part.hpp"

#include <algorithm>
#include <cmath>

#include "density/defaults/gaps.hpp"
#include "density/defaults/geometry.hpp"
#include "support/median.hpp"

namespace rkpd {
namespace {

// A sparse site's neighbours lie this many times as far off as is usual.
constexpr double kSparseRadius = 2;
// One more than across a gap between equals, as the crowded side may be a hundred times as high.
constexpr double kBandwidthsToCrowd = 7;
// A ball on a crest owes at most this share of its mass to the background.
constexpr double kMostBackground = 0.6;
// Above this, the mass about any site grows more slowly than the volume, and small balls are empty.
constexpr std::size_t kMostLowDims = 3;

// Whether this ball lies on a feature of its own: twice the radius then holds far less than even clutter
// would put there, whereas on the flank of a denser feature it holds more.
bool on_crest(const Survey& survey, const double* centre, double radius) {
  const double mass = survey.sites.mass_within(centre, radius);
  const double growth = std::exp2(survey.background.dim());
  const double deviation = std::sqrt(mass * growth * (growth - 1));
  const double shortfall = growth * mass - survey.sites.mass_within(centre, 2 * radius);
  return shortfall > std::max(2 * deviation, growth * mass / 4);
}

}  // namespace

bool on_island(const Survey& survey, const double* centre, Points crowded) {
  const Sites& sites = survey.sites;
  const std::vector<double> distances = distances_from(centre, crowded);
  const auto nearest = std::ranges::min_element(distances);
  const double* shore = crowded[nearest - distances.begin()];
  const double radius = *nearest / (survey.background.dim() > kMostLowDims ? 3 : 6);
  const double around = sites.mass_within(centre, radius) - 1;
  const auto is_empty_at = [&](double share) {
    return is_gap(around, sites.mass_within(along(centre, shore, sites.dim(), share).data(), radius),
                  kGapDepth);
  };
  // From the far side of an island, the middle of the way is still on it.
  return is_gap(around, 0, kGapDepth) && (is_empty_at(0.5) || is_empty_at(0.75));
}

SparsePart::SparsePart(const Survey& survey, Points anchors, std::span<const double> radii, double mass,
                       double usual) {
  const auto add = [&](std::vector<double>& to, std::size_t i) {
    to.insert(to.end(), anchors[i], anchors[i] + anchors.dim);
  };
  std::vector<double> sparse;
  for (std::size_t i = 0; i < anchors.size(); ++i) {
    if (radii[i] <= usual) add(crowded, i);
    if (radii[i] > kSparseRadius * usual) add(sparse, i);
  }
  const Points crowd{crowded, anchors.dim};
  const bool many_dims = survey.background.dim() > kMostLowDims;
  // There no ball fits into a gap unless it is very wide, but the means show it.
  const bool one_island = many_dims && !sparse.empty() && lies_apart({sparse, anchors.dim}, crowd);
  for (std::size_t i = 0; i < anchors.size(); ++i) {
    if (radii[i] <= kSparseRadius * usual) continue;
    const bool island = one_island || on_island(survey, anchors[i], crowd);
    if (island) add(islands, i);
    // An island may lie beyond the hull in which the background was measured, and its balls must stop short
    // of the crowd.
    if (many_dims || (!island && survey.background.in_ball(radii[i]) > kMostBackground * mass)) continue;
    const double room = std::ranges::min(distances_from(anchors[i], crowd)) / 4;
    if (on_crest(survey, anchors[i], island ? std::min(radii[i], room) : radii[i])) add(crests, i);
  }
}

double swamping_limit(Points sparse, Points crowded) {
  std::vector<double> distances(sparse.size());
  for (std::size_t i = 0; i < sparse.size(); ++i)
    distances[i] = std::ranges::min(distances_from(sparse[i], crowded));
  return median(distances) / kBandwidthsToCrowd;
}

}  // namespace rkpd
