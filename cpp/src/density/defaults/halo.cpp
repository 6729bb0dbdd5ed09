#include "density/defaults/halo.hpp"

#include <algorithm>
#include <cmath>
#include <set>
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

// The counts of rows with a few levels, such as 0 and 1, come in steps, with a valley after each.
bool are_categories(const Sites& sites) {
  constexpr std::size_t kSampleSize = 256, kMostLevels = 8;
  if (!sites.often_coincide()) return false;
  const std::vector<double> values = sites.positions(sites.sample(kSampleSize));
  return std::set(values.begin(), values.end()).size() <= kMostLevels * sites.dim();
}

}  // namespace

std::optional<CountRamp> find_halo(const Sites& sites, const Counts& counts) {
  if (are_categories(sites)) return {};
  const std::optional<CountRamp> valley = lowest_valley(counts);
  if (!valley) return {};
  const auto sparse = counts.sites().first(counts.below(valley->full)),
             dense = counts.sites().subspan(sparse.size());
  const std::vector<double> halo = sites.positions(sparse), rest = sites.positions(dense);
  if (lies_apart({halo, sites.dim()}, {rest, sites.dim()})) return {};
  return valley;
}

}  // namespace rkpd
