#include "density/dtm/dtm_mass.hpp"

#include <algorithm>
#include <vector>

#include "density/defaults/gaps.hpp"
#include "density/defaults/survey.hpp"
#include "density/defaults/unrounded.hpp"
#include "density/weighted_quantile.hpp"
#include "support/median.hpp"
#include "support/parallel.hpp"

namespace rkpd {
namespace {

// A larger mass only blurs. With a smaller one, the gaps in uniform clutter start to pass for loops.
constexpr double kUsualMass = 0.05;
// A ring's hole allows a bandwidth of 0.3 radii, and a ball of three times that holds under a third of the
// ring. Measured on lattices of rings: a larger ball loses their loops, and a smaller one shows more clutter.
constexpr double kRadiusPerBandwidth = 3;
// On coarse counts, a ball that one level fills has radius 0 in a valley as on a peak.
constexpr double kLevelsInBall = 1.5, kMostForLevels = 0.15;
constexpr std::size_t kAnchors = 64;

// The mass within a radius of a site. Each site votes with that mass, which leaves clutter little say.
double usual_mass_within(const Sites& sites, Points anchors, double radius) {
  std::vector<double> masses(anchors.size());
  parallel_for(masses.size(), sites.query_grain(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) masses[i] = sites.mass_within(anchors[i], radius);
  });
  return weighted_quantile(masses, masses, 0.5);
}

double share_of_usual_site(const Sites& sites) {
  std::vector<double> masses;
  for (const Row site : sites.draw(kAnchors)) masses.push_back(sites.mass(site));
  return weighted_quantile(masses, masses, 0.5) / sites.size();
}

}  // namespace

double default_mass(Points points, std::span<const double> sample_weight) {
  const Survey survey(points, sample_weight);
  const Sites& sites = survey.sites;

  const double for_levels = kLevelsInBall * share_of_usual_site(sites);
  if (for_levels > kUsualMass && !undo_rounding(sites).positions.empty())
    return std::min(for_levels, kMostForLevels);
  if (kUsualMass * sites.size() <= 1) return kUsualMass;
  const std::vector<double> coordinates = sites.positions(sites.sample(kAnchors));
  const Points anchors{coordinates, sites.dim()};
  const double usual_radius = median(sites.radii_of_mass(anchors, kUsualMass * sites.size()));
  const NeighbourLimits limits{.narrowest = neighbour_limits(survey).narrowest,
                               .usual = usual_radius / kRadiusPerBandwidth,
                               .widest = usual_radius / kRadiusPerBandwidth,
                               .reach = static_cast<double>(sites.size())};
  if (limits.widest <= limits.narrowest) return kUsualMass;
  const double bandwidth = std::max(gap_limit(survey, limits), limits.narrowest);
  if (bandwidth == limits.widest) return kUsualMass;
  const double radius = kRadiusPerBandwidth * bandwidth;
  // That ball may hold the whole of a blob, which a resample would then often leave short of the mass.
  const double mass =
      std::min(usual_mass_within(sites, anchors, radius), usual_mass_within(sites, anchors, 2 * radius) / 2);
  return std::min(mass / sites.size(), kUsualMass);
}

}  // namespace rkpd
