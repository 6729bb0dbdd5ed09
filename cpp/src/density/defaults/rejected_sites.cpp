#include "density/defaults/rejected_sites.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "density/weighted_quantile.hpp"

namespace rkpd {
namespace {

// In standard deviations. The highest site of even clutter usually has about 3.
constexpr double kSignificance = 4;
// No ramp could keep a feature with less, so it is not worth another fit.
constexpr double kLeastContrast = 1.4;
// A site's surroundings reach this many bandwidths, and farther if they hold too few sampled sites.
constexpr double kSurroundings = 5;
constexpr std::size_t kFewestAround = 16;
// Of their area. A curve through them raises the counts on about a third of it.
constexpr double kLevelQuantile = 0.3;
constexpr std::size_t kMostSuspects = 32;

}  // namespace

RejectedSites::RejectedSites(const Kirwls& fit, const KdTree& tree, const Counts& counts, double bandwidth,
                             std::size_t dim)
    : tree_(tree), bandwidth_(bandwidth), dim_(dim) {
  for (std::size_t i = 0; i < counts.values().size(); ++i) {
    const Row position = counts.positions()[i];
    const double count = counts.values()[i];
    if (fit.weights()[position] == 0)
      sites_.push_back({position, count, count - fit.counts()[position] / counts.unit_weight()});
  }
}

bool RejectedSites::hold_a_feature(double clutter) const {
  std::vector<Site> suspects;
  std::ranges::copy_if(sites_, std::back_inserter(suspects),
                       [&](const Site& site) { return stands_above(site, clutter); });
  const std::size_t tried = std::min(kMostSuspects, suspects.size());
  for (std::size_t i = 0; i < tried; ++i) {
    const Site& site = suspects[suspects.size() - 1 - i * suspects.size() / tried];
    if (stands_above(site, level_around(site))) return true;
  }
  return false;
}

// A Gaussian's count is about as skewed as a Poisson number, but scatters 2^(dim / 4) times less. The root of
// a Poisson number has a standard deviation of 1/2.
bool RejectedSites::stands_above(const Site& site, double level) const {
  if (site.from_rejected <= kLeastContrast * level) return false;
  const double as_poisson = level + std::exp2(dim_ / 4.0) * (site.from_rejected - level);
  return 2 * (std::sqrt(as_poisson) - std::sqrt(level)) > kSignificance;
}

double RejectedSites::level_around(const Site& centre) const {
  std::vector<double> squares(sites_.size());
  for (std::size_t j = 0; j < tree_.dim(); ++j) {
    const double* axis = tree_.axis(j);
    for (std::size_t i = 0; i < sites_.size(); ++i)
      squares[i] += std::pow((axis[sites_[i].position] - axis[centre.position]) / bandwidth_, 2);
  }
  std::vector<double> nearest(std::min(kFewestAround, sites_.size()));
  std::ranges::partial_sort_copy(squares, nearest);
  std::vector<double> counts, areas;
  for (std::size_t i = 0; i < sites_.size(); ++i) {
    if (squares[i] > std::max(nearest.back(), kSurroundings * kSurroundings)) continue;
    counts.push_back(sites_[i].count);
    areas.push_back(1 / (1 + sites_[i].count));
  }
  return weighted_quantile(counts, areas, kLevelQuantile);
}

}  // namespace rkpd
