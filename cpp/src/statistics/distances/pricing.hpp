#pragma once

#include <array>
#include <span>
#include <vector>

#include "statistics/distances/bar_tree.hpp"

namespace rkpd {

/// The cost of moving a bar. In units of the bottleneck distance no power that matters under- or overflows.
struct Cost {
  double p;
  double unit;
  /// More than some whole matching costs. Dearer edges are never used, but would swamp the potentials.
  double cap = BarTree::kAbsent;

  double operator()(double length) const {
    if (p == 1) return length;
    const double scaled = length / unit;
    return p == 2 ? scaled * scaled : std::pow(scaled, p);
  }
  double to_diagonal(Pair bar) const { return std::min(cap, (*this)(diagonal_distance(bar))); }
};

/// Finds the bars that minimise the cost from a query minus their potentials.
class Pricing {
 public:
  /// The bars are spatially sorted.
  Pricing(BarSpan bars, std::span<const double> potentials, const Cost& cost);

  /// Cheapest first. Four save a third of the time where bars move far, and cost nothing elsewhere.
  using Shortlist = std::array<BarIndex, 4>;
  /// The cheapest bars that come to `limit` or less, then kNoBar. Gains below `rounding` are not looked for.
  Shortlist cheapest(Pair query, double limit, double rounding) const;

 private:
  using Lanes = BarTree::Lanes;

  /// Among some bars, one end lies from `first` to `last`, and prices are at least a line in that end.
  struct Trend {
    double first = 0, last = 0;
    double price = 0;  ///< At `first`.
    double fall = 0;   ///< For each unit of length.
    double move = 0;   ///< The signed length at which the cost rises just as fast.
  };

  /// For p > 1, what a node knows of a child besides its box.
  struct Summary {
    double least_price = 0;
    Trend of_low, of_high;
  };

  Trend fit_trend(BarSpan bars, std::span<const double> prices, double Pair::* end) const;
  double least_sum(const Trend& trend, double end) const;
  Lanes bounds(std::size_t node, Pair query, double limit) const;

  Cost cost_;
  BarTree tree_{{}};
  std::vector<double> prices_;
  std::vector<std::array<Summary, BarTree::kFan>> summaries_;  // For the nodes above the lowest.
  std::size_t lowest_nodes_ = 0;
};

}  // namespace rkpd
