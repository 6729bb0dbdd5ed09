#include "statistics/distances/pricing.hpp"

#include <functional>

namespace rkpd {

Pricing::Pricing(BarSpan bars, std::span<const double> potentials, const Cost& cost)
    : cost_(cost), prices_(potentials.size()) {
  std::transform(potentials.begin(), potentials.end(), prices_.begin(), std::negate());
  tree_ = cost.p == 1 ? BarTree(bars, prices_) : BarTree(bars);
  if (cost.p == 1) return;

  lowest_nodes_ = (bars.size() + BarTree::kFan - 1) / BarTree::kFan;
  prices_.resize(lowest_nodes_ * BarTree::kFan);
  summaries_.resize(tree_.node_count() - lowest_nodes_);
  tree_.for_each_child(
      bars.size(), [&](std::size_t node, std::size_t lane, std::size_t first, std::size_t count) {
        if (node < lowest_nodes_) return;
        const auto prices = std::span(prices_).subspan(first, count);
        summaries_[node - lowest_nodes_][lane] = {*std::min_element(prices.begin(), prices.end()),
                                                  fit_trend(bars.subspan(first, count), prices, &Pair::low),
                                                  fit_trend(bars.subspan(first, count), prices, &Pair::high)};
      });
}

// When bars move far, prices fall across a node about as fast as costs rise, and the nearest corner plus the
// least price is a poor bound. A least-squares line, lowered to lie under all of the prices, gives a tight
// one.
Pricing::Trend Pricing::fit_trend(BarSpan bars, std::span<const double> prices, double Pair::* end) const {
  Trend trend{bars[0].*end, bars[0].*end};
  for (const Pair bar : bars) {
    trend.first = std::min(trend.first, bar.*end);
    trend.last = std::max(trend.last, bar.*end);
  }
  const auto offset = [&](std::size_t index) { return (bars[index].*end - trend.first) / cost_.unit; };
  double mean = 0, variance = 0, covariance = 0;
  for (std::size_t index = 0; index < bars.size(); ++index) mean += offset(index) / bars.size();
  for (std::size_t index = 0; index < bars.size(); ++index) {
    variance += (offset(index) - mean) * (offset(index) - mean);
    covariance += (offset(index) - mean) * (prices[index] - prices[0]);
  }
  const double fall = -covariance / variance;
  if (std::isfinite(fall / cost_.unit) && std::isfinite(variance)) {
    trend.fall = fall / cost_.unit;
    trend.move = std::copysign(cost_.unit * std::pow(std::abs(fall) / cost_.p, 1 / (cost_.p - 1)), fall);
  }
  trend.price = BarTree::kAbsent;
  for (std::size_t index = 0; index < bars.size(); ++index)
    trend.price = std::min(trend.price, prices[index] + trend.fall * (bars[index].*end - trend.first));
  return trend;
}

// The cost of moving one end, plus the line, is convex in the move.
double Pricing::least_sum(const Trend& trend, double end) const {
  const double to_first = trend.first - end;
  const double move = std::min(std::max(trend.move, to_first), trend.last - end);
  return cost_(std::abs(move)) + trend.price - trend.fall * (move - to_first);
}

Pricing::Lanes Pricing::bounds(std::size_t node, Pair query, double limit) const {
  Lanes sums = tree_.bounds(node, query);
  if (cost_.p == 1) return sums;
  for (std::size_t lane = 0; lane < sums.size(); ++lane) {
    const double cost = cost_(std::max(sums[lane], 0.0));
    if (node < lowest_nodes_) {
      sums[lane] = cost + prices_[node * BarTree::kFan + lane];
      continue;
    }
    const Summary& child = summaries_[node - lowest_nodes_][lane];
    sums[lane] = cost + child.least_price;
    if (sums[lane] > limit) continue;
    sums[lane] =
        std::max({sums[lane], least_sum(child.of_low, query.low), least_sum(child.of_high, query.high)});
  }
  return sums;
}

Pricing::Shortlist Pricing::cheapest(Pair query, double limit, double rounding) const {
  Shortlist found;
  found.fill(kNoBar);
  std::array<double, found.size()> sums;
  sums.fill(BarTree::kAbsent);
  const auto insert = [&](BarIndex bar, double sum) {
    for (std::size_t rank = 0; rank < found.size(); ++rank) {
      if (sum >= sums[rank]) continue;
      std::swap(sums[rank], sum);
      std::swap(found[rank], bar);
    }
    return limit = std::min(limit, sums.back() - rounding);
  };
  tree_.search([&](std::size_t node) { return bounds(node, query, limit); }, limit, insert);
  return found;
}

}  // namespace rkpd
