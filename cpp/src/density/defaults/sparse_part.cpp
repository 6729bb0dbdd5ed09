#include "density/defaults/sparse_part.hpp"

#include <algorithm>
#include <array>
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

// Whether a ball that holds this mass lies on a feature of its own: twice the radius then holds far less than
// even clutter would put there, whereas on the flank of a denser feature it holds more.
bool on_crest(const Survey& survey, const double* centre, double radius, double mass) {
  if (survey.background.in_ball(radius) > 0.6 * mass) return false;
  const double growth = std::exp2(survey.background.dim());
  const double deviation = std::sqrt(mass * growth * (growth - 1));
  const double shortfall = growth * mass - survey.sites.mass_within(centre, 2 * radius);
  return shortfall > std::max(2 * deviation, growth * mass / 4);
}

// Whether the way from this site to the nearest of the crowded ones leads through emptier space.
bool on_island(const Sites& sites, const double* centre, Points crowded) {
  const std::vector<double> distances = distances_from(centre, crowded);
  const auto nearest = std::ranges::min_element(distances);
  const double* shore = crowded[nearest - distances.begin()];
  const double radius = *nearest / 6, around = sites.mass_within(centre, radius) - 1;
  // From the far side of an island, the middle of the way is still on it.
  return std::ranges::any_of(std::array{0.5, 0.75}, [&](double share) {
    return is_gap(around, sites.mass_within(along(centre, shore, sites.dim(), share).data(), radius),
                  kGapDepth);
  });
}

}  // namespace

SparsePart::SparsePart(const Survey& survey, Points anchors, std::span<const double> radii, double mass,
                       double usual) {
  const auto add = [&](std::vector<double>& to, std::size_t i) {
    to.insert(to.end(), anchors[i], anchors[i] + anchors.dim);
  };
  for (std::size_t i = 0; i < anchors.size(); ++i) {
    if (radii[i] <= usual) add(crowded, i);
  }
  for (std::size_t i = 0; i < anchors.size(); ++i) {
    if (radii[i] <= kSparseRadius * usual) continue;
    if (on_crest(survey, anchors[i], radii[i], mass)) add(crests, i);
    if (on_island(survey.sites, anchors[i], {crowded, anchors.dim})) add(islands, i);
  }
}

double swamping_limit(Points sparse, Points crowded) {
  std::vector<double> distances(sparse.size());
  for (std::size_t i = 0; i < sparse.size(); ++i)
    distances[i] = std::ranges::min(distances_from(sparse[i], crowded));
  return median(distances) / kBandwidthsToCrowd;
}

}  // namespace rkpd
