#include "density/defaults/bead.hpp"

#include <algorithm>
#include <cmath>

#include "density/defaults/geometry.hpp"

namespace rkpd {
namespace {

constexpr std::size_t kAnchors = 96;
constexpr std::size_t kMostRest = 1 << 17;
// A smaller share cannot decide a median, even beside a second bead.
constexpr double kLeastShare = 0.2;
// Out to this many radii lies at most this share of the bead's mass. Heavy tails have more.
constexpr double kMoat = 4, kMoatShare = 0.1;

// The anchor with the smallest ball that holds `rank` others.
const double* tightest_anchor(Points anchors, std::size_t rank) {
  std::vector<double> radii(anchors.size());
  for (std::size_t i = 0; i < anchors.size(); ++i) {
    std::vector<double> distances = distances_from(anchors[i], anchors);
    std::nth_element(distances.begin(), distances.begin() + rank, distances.end());
    radii[i] = distances[rank];
  }
  return anchors[std::ranges::min_element(radii) - radii.begin()];
}

std::vector<double> sites_beyond(const Sites& sites, const double* centre, double radius) {
  const std::vector<double> coordinates = sites.positions(sites.sample(kMostRest));
  const Points sample{coordinates, sites.dim()};
  const std::vector<double> distances = distances_from(centre, sample);
  std::vector<double> beyond;
  for (std::size_t i = 0; i < sample.size(); ++i) {
    if (distances[i] > radius) beyond.insert(beyond.end(), sample[i], sample[i] + sample.dim);
  }
  return beyond;
}

}  // namespace

Bead find_bead(const Sites& sites) {
  const std::vector<double> coordinates = sites.positions(sites.sample(kAnchors));
  const Points anchors{coordinates, sites.dim()};
  const auto least = static_cast<std::size_t>(kLeastShare * anchors.size());
  const double* centre = tightest_anchor(anchors, least);
  std::vector<double> distances = distances_from(centre, anchors);
  std::ranges::sort(distances);
  for (std::size_t inside = least + 1; inside < anchors.size(); ++inside) {
    const double radius = distances[inside - 1];
    const std::size_t near = std::ranges::upper_bound(distances, kMoat * radius) - distances.begin();
    if (near == anchors.size()) break;
    if (near <= (1 + kMoatShare) * inside)
      return {{centre, centre + sites.dim()}, radius, sites_beyond(sites, centre, kMoat * radius)};
  }
  return {};
}

}  // namespace rkpd
