#include "density/defaults/halo.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "density/defaults/geometry.hpp"

namespace rkpd {
namespace {

// The counts between these quantiles belong to the features, and their ratio is how widely counts scatter.
constexpr double kBulkQuantile = 0.7, kTopQuantile = 0.95;
constexpr double kLeastScatter = 1.2;
// A valley holds at most this many sites for each one below it. A Gaussian's tail has more than 1.
constexpr double kValleyShare = 0.25;

// The emptiest part of the lowest valley, since higher ones part sparse features from dense ones.
std::optional<CountRamp> lowest_valley(const Counts& counts) {
  const std::span<const double> values = counts.values();
  const double bulk = values[static_cast<std::size_t>(kBulkQuantile * values.size())];
  const double scatter =
      std::max(values[static_cast<std::size_t>(kTopQuantile * values.size())] / bulk, kLeastScatter);
  std::optional<CountRamp> valley;
  double least = kValleyShare;
  for (std::size_t below = 1; below < values.size(); ++below) {
    const double low = values[below - 1], high = (low + 1) * scatter;
    if (high >= bulk) break;
    const double share = (counts.below(high) - below + 3.0) / below;  // A few sites make no population.
    if (valley && share > kValleyShare) break;
    if (share < least) {
      least = share;
      valley = {low, high};
    }
  }
  return valley;
}

// The mean squared distance from a site of a group to the centre of another.
double spread_about(const Sites& sites, std::span<const Row> group, std::span<const Row> other) {
  const std::vector<double> centre = centroid({sites.positions(other), sites.dim()});
  double total = 0;
  for (const double distance : distances_from(centre.data(), {sites.positions(group), sites.dim()}))
    total += distance * distance;
  return total / group.size();
}

}  // namespace

std::optional<CountRamp> find_halo(const Sites& sites, const Counts& counts) {
  const std::optional<CountRamp> valley = lowest_valley(counts);
  if (!valley) return {};
  const auto sparse = counts.sites().first(counts.below(valley->full)),
             dense = counts.sites().subspan(sparse.size());
  // The sites of a sparse cluster are nearer to each other than to the rest. In mean squares, that is:
  if (spread_about(sites, sparse, sparse) < spread_about(sites, dense, sparse)) return {};
  return valley;
}

}  // namespace rkpd
