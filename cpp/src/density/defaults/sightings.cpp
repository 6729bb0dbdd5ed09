#include "density/defaults/sightings.hpp"

#include <cmath>

#include "support/median.hpp"

namespace rkpd {
namespace {

constexpr std::size_t kAnchors = 64;
constexpr double kClumpRadius = 2.5;  // In bandwidths.
// Twice that radius holds at most this many times the clump's mass. On a curve it would hold twice as much.
constexpr double kMostGrowth = 1.35;
// Clumps that are scattered at random often touch, so no larger share of them is sure to be isolated.
constexpr double kIsolatedShare = 0.2;
// Larger clumps are each a significant component, which is worth more than the shape that they make.
constexpr double kFewestInClump = 4, kMostInClump = 25;

}  // namespace

std::vector<double> one_of_each_clump(const Sites& sites, double bandwidth) {
  const std::vector<double> coordinates = sites.positions(sites.sample(kAnchors));
  const Points anchors{coordinates, sites.dim()};
  std::vector<double> clumps;
  for (std::size_t i = 0; i < anchors.size(); ++i) {
    const double mass = sites.mass_within(anchors[i], kClumpRadius * bandwidth);
    if (mass >= kFewestInClump &&
        sites.mass_within(anchors[i], 2 * kClumpRadius * bandwidth) < kMostGrowth * mass)
      clumps.push_back(mass);
  }
  if (clumps.size() <= kIsolatedShare * anchors.size() || median(clumps) > kMostInClump) return {};
  // A sample keeps its distance along a walk that visits one clump after another.
  return sites.positions(sites.sample(std::lround(sites.size() / median(clumps))));
}

}  // namespace rkpd
