#include "density/defaults/neighbour_limits.hpp"

#include <algorithm>

#include <cmath>

#include <vector>

#include "density/defaults/rounding.hpp"
#include "density/defaults/sparse_part.hpp"
#include "density/weighted_quantile.hpp"
#include "support/median.hpp"

namespace rkpd {
namespace {

constexpr std::size_t kAnchors = 192;
// One less than in the paper's sigma(5), as that gives the step of rounded coordinates in the plane. A cloud
// of under 32 sites takes fewer still.
constexpr double kFewestNeighbours = 4;
constexpr double kSitesPerNeighbour = 8;
// The widest takes this multiple of n^(4 / (d + 4)) neighbours, the rate that minimises a KDE's squared
// error.
constexpr double kNeighbourFactor = 0.25;
constexpr double kReachInNeighbourhoods = 40;

constexpr std::size_t kFewestSparseAnchors = 5;
// Islands that need this many times the usual bandwidth are outliers, up to this share of the sites.
constexpr double kFarSparser = 3, kMostOutliers = 0.08;
// Above this, the mass about any site grows more slowly than the volume.
constexpr std::size_t kMostSparseDims = 3;

double fewest_neighbours(double size) {
  return std::clamp(std::floor(size / kSitesPerNeighbour), 1.0, kFewestNeighbours);
}

double most_neighbours(double size, std::size_t dim) {
  return std::max(fewest_neighbours(size), std::floor(kNeighbourFactor * std::pow(size, 4 / (dim + 4.0))));
}

double largest_rounding_step(const Sites& sites) {
  std::vector<Row> sample = sites.sample(kRoundingSample);
  sample.erase(std::unique(sample.begin(), sample.end()), sample.end());
  return std::ranges::max(rounding_steps({sites.positions(sample), sites.dim()}));
}

// The widest bandwidth that the sparse part would take on its own, or 0 if there is none.
double widest_for(const SparsePart& sparse, const Survey& survey, std::size_t anchors, double usual) {
  const std::size_t dim = survey.sites.dim();
  const auto share = [&](Points part) { return 1.0 * part.size() / anchors; };
  const auto widest = [&](Points part) {
    if (part.size() < kFewestSparseAnchors) return 0.0;
    const double neighbours = most_neighbours(share(part) * survey.sites.size(), survey.background.dim());
    return std::min(median(survey.sites.radii_of_mass(part, neighbours + 1)),
                    swamping_limit(part, {sparse.crowded, dim}));
  };
  const double for_islands = widest({sparse.islands, dim});
  const bool are_outliers = for_islands > kFarSparser * usual && share({sparse.islands, dim}) < kMostOutliers;
  return std::max(widest({sparse.crests, dim}), are_outliers ? 0 : for_islands);
}

}  // namespace

// Median distances to neighbours, among the sites that stand above the background.
NeighbourLimits neighbour_limits(const Survey& survey) {
  const auto& [sites, background] = survey;
  const double fewest = fewest_neighbours(sites.size()),
               most = most_neighbours(sites.size(), background.dim());
  const std::vector<double> coordinates = sites.positions(sites.sample(kAnchors));
  const Points anchors{coordinates, sites.dim()};
  const std::vector<double> near = sites.radii_of_count(anchors, fewest + 1);
  const std::vector<double> far = most > fewest ? sites.radii_of_mass(anchors, most + 1) : near;
  std::vector<double> votes(far.size());
  for (std::size_t i = 0; i < far.size(); ++i) {
    // The floor gives the sites of a featureless cloud equal votes.
    votes[i] = std::pow(std::max(1 - background.in_ball(far[i]) / most, 0.1), 2);
  }
  const double narrowest = std::max(weighted_quantile(near, votes, 0.5), largest_rounding_step(sites));
  const double usual = weighted_quantile(far, votes, 0.5);
  const double sparse =
      background.dim() > kMostSparseDims
          ? 0
          : widest_for({survey, anchors, far, most + 1, usual}, survey, anchors.size(), usual);
  // A bandwidth that suits the sparse part may span the whole of a dense one.
  if (sparse > usual) return {narrowest, usual, sparse, static_cast<double>(sites.size())};
  return {narrowest, usual, usual, std::min<double>(sites.size(), kReachInNeighbourhoods * most)};
}

}  // namespace rkpd
