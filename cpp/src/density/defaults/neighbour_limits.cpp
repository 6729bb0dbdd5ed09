#include "density/defaults/neighbour_limits.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "density/defaults/rounding.hpp"
#include "density/weighted_quantile.hpp"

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

// A sparse part has so many anchors, whose neighbours lie this many times as far off as the median's.
constexpr std::size_t kFewestSparseAnchors = 5;
constexpr double kSparseRadius = 2;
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

// Whether a ball that holds this mass lies on a feature of its own: twice the radius then holds far less than
// even clutter would put there, whereas on the flank of a denser feature it holds more.
bool on_crest(const Survey& survey, const double* centre, double radius, double mass) {
  if (survey.background.in_ball(radius) > 0.6 * mass) return false;
  const double growth = std::exp2(survey.background.dim());
  const double deviation = std::sqrt(mass * growth * (growth - 1));
  const double shortfall = growth * mass - survey.sites.mass_within(centre, 2 * radius);
  return shortfall > std::max(2 * deviation, growth * mass / 4);
}

// The widest bandwidth that features far sparser than the median would take on their own, or 0 if there are
// none. Within `radii` of the anchors lies `mass`.
double widest_for_sparse_part(const Survey& survey, Points anchors, std::span<const double> radii,
                              double mass, double median) {
  const auto& [sites, background] = survey;
  if (background.dim() > kMostSparseDims) return 0;
  std::vector<double> coordinates;
  for (std::size_t i = 0; i < anchors.size(); ++i) {
    if (radii[i] > kSparseRadius * median && on_crest(survey, anchors[i], radii[i], mass))
      coordinates.insert(coordinates.end(), anchors[i], anchors[i] + anchors.dim);
  }
  const Points sparse{coordinates, anchors.dim};
  if (sparse.size() < kFewestSparseAnchors) return 0;
  const double size = 1.0 * sites.size() * sparse.size() / anchors.size();
  std::vector<double> own = sites.radii_of_mass(sparse, most_neighbours(size, background.dim()) + 1);
  std::ranges::sort(own);
  return own[own.size() / 2];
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
  const double median = weighted_quantile(far, votes, 0.5);
  const double sparse = widest_for_sparse_part(survey, anchors, far, most + 1, median);
  // A bandwidth that suits the sparse part may span the whole of a dense one.
  if (sparse > median) return {narrowest, sparse, static_cast<double>(sites.size())};
  return {narrowest, median, std::min<double>(sites.size(), kReachInNeighbourhoods * most)};
}

}  // namespace rkpd
