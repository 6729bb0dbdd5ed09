#include "statistics/distances/pricing.hpp"

#include <functional>

namespace rkpd {

Pricing::Pricing(Bars bars, std::span<const double> potentials, const Cost& cost) : cost_(cost) {
  std::vector<double> prices(potentials.size());
  std::transform(potentials.begin(), potentials.end(), prices.begin(), std::negate());
  tree_ = cost.p == 1 ? BarTree(bars, prices) : BarTree(bars);
  if (cost.p == 1) return;

  summaries_.resize(tree_.node_count());
  tree_.for_each_child(
      bars.size(), [&](std::size_t node, std::size_t lane, std::size_t first, std::size_t count) {
        const auto below = std::span(prices).subspan(first, count);
        Summary& summary = summaries_[node];
        summary.least_price[lane] = *std::min_element(below.begin(), below.end());
        fit_tangent(bars.subspan(first, count), below, &Pair::low, summary.tangents[0], lane);
        fit_tangent(bars.subspan(first, count), below, &Pair::high, summary.tangents[1], lane);
      });
}

// When bars move far, prices fall across a node about as fast as costs rise, and the nearest corner plus the
// least price is a poor bound. But |t|^p lies above each of its tangents, and the one that cancels the fall
// of the prices is tight.
void Pricing::fit_tangent(Bars bars, std::span<const double> prices, double Pair::* end, Tangents& tangents,
                          std::size_t lane) const {
  const double anchor = bars[0].*end;
  const auto offset = [&](std::size_t index) { return (bars[index].*end - anchor) / cost_.unit; };
  double mean = 0, variance = 0, covariance = 0;
  for (std::size_t index = 1; index < bars.size(); ++index) mean += offset(index) / bars.size();
  for (std::size_t index = 0; index < bars.size(); ++index) {
    variance += (offset(index) - mean) * (offset(index) - mean);
    covariance += (offset(index) - mean) * (prices[index] - prices[0]);
  }
  const double slope = -covariance / variance;
  if (!std::isfinite(slope / cost_.unit) || !std::isfinite(variance)) {
    tangents.height[lane] = -BarTree::kAbsent;
    return;
  }

  double least = prices[0];
  for (std::size_t index = 1; index < bars.size(); ++index) {
    least = std::min(least, prices[index] + slope * offset(index));
  }
  const double p = cost_.p;
  tangents.anchor[lane] = anchor;
  tangents.slope[lane] = slope / cost_.unit;
  tangents.height[lane] = least - (p - 1) * std::pow(std::abs(slope) / p, p / (p - 1));
}

BarIndex Pricing::cheapest(Pair query, double limit, double rounding) const {
  const auto bounds_of = [&](std::size_t node) {
    Lanes bounds = tree_.bounds(node, query);
    if (cost_.p == 1) return bounds;
    const auto& [least_price, tangents] = summaries_[node];
    for (std::size_t lane = 0; lane < bounds.size(); ++lane) {
      const auto along = [&](const Tangents& tangent, double end) {
        return tangent.height[lane] + tangent.slope[lane] * (tangent.anchor[lane] - end);
      };
      const double linear = std::max(along(tangents[0], query.low), along(tangents[1], query.high));
      bounds[lane] =
          linear > limit ? linear : std::max(cost_(std::max(bounds[lane], 0.0)) + least_price[lane], linear);
    }
    return bounds;
  };
  BarIndex found = kNoBar;
  tree_.search(bounds_of, limit, [&](BarIndex bar, double value) {
    found = bar;
    return limit = value - rounding;
  });
  return found;
}

}  // namespace rkpd
