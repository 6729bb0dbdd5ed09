#include "density/defaults/neighbour_limits.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "density/defaults/rounding.hpp"
#include "density/defaults/sparse_part.hpp"
#include "density/weighted_quantile.hpp"
#include "rkpd/grid.hpp"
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
// A blob shows at sigma(k) with about this many neighbours, divided by the dimension, and even at somewhat
// less.
constexpr double kBlobNeighbours = 8, kShowsDownTo = 0.6;
// Islands that need this many times the usual bandwidth are outliers, up to this share of the sites.
// In many dimensions, outliers that lie to one side are an island too.
constexpr double kFarSparser = 3, kMostOutliers = 0.08, kMostOutliersInManyDims = 0.2;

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

// A sparse curve or surface must be whole, so it asks for the widest bandwidth that it would take on its own.
// An island need only show. The result is 0 if there are neither.
double widest_for(const SparsePart& sparse, const Survey& survey, std::size_t anchors, double usual) {
  const std::size_t dim = survey.sites.dim(), flat_dim = survey.background.dim();
  const auto share = [&](Points part) { return 1.0 * part.size() / anchors; };
  const auto widest = [&](Points part, double neighbours) {
    if (part.size() < kFewestSparseAnchors) return 0.0;
    const double own = median(survey.sites.radii_of_mass(part, neighbours + 1));
    // Where there is no diagram to blur, all that matters is that the part is kept.
    return dim > kMaxGridDim ? own : std::min(own, swamping_limit(part, {sparse.crowded, dim}));
  };
  const Points crests{sparse.crests, dim}, islands{sparse.islands, dim};
  const double for_crests = widest(crests, most_neighbours(share(crests) * survey.sites.size(), flat_dim));
  const double for_islands = widest(islands, std::max(kFewestNeighbours, kBlobNeighbours / flat_dim));
  const bool are_outliers =
      for_islands > kFarSparser * usual &&
      share(islands) < (flat_dim > kMaxGridDim ? kMostOutliersInManyDims : kMostOutliers);
  return are_outliers || kShowsDownTo * for_islands < usual ? for_crests : std::max(for_crests, for_islands);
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
  const double sparse = widest_for({survey, anchors, far, most + 1, usual}, survey, anchors.size(), usual);
  // A bandwidth that suits the sparse part may span the whole of a dense one.
  if (sparse > usual) return {narrowest, usual, sparse, static_cast<double>(sites.size())};
  return {narrowest, usual, usual, std::min<double>(sites.size(), kReachInNeighbourhoods * most)};
}

}  // namespace rkpd
