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

/// Finds the bar that minimises the cost from a query minus the bar's potential.
class Pricing {
 public:
  /// The bars are spatially sorted.
  Pricing(Bars bars, std::span<const double> potentials, const Cost& cost);

  /// kNoBar if no bar comes to `limit` or less. Gains below `rounding` are not looked for.
  BarIndex cheapest(Pair query, double limit, double rounding) const;

 private:
  using Lanes = BarTree::Lanes;

  /// A lower bound that is linear in one end of the query: height + slope * (anchor - end).
  struct Tangents {
    Lanes anchor{}, slope{}, height{};
  };

  /// For p > 1, what a node knows of its children besides their boxes.
  struct Summary {
    Lanes least_price{};
    std::array<Tangents, 2> tangents;
  };

  void fit_tangent(Bars bars, std::span<const double> prices, double Pair::* end, Tangents& tangents,
                   std::size_t lane) const;

  Cost cost_;
  BarTree tree_{{}};
  std::vector<Summary> summaries_;
};

}  // namespace rkpd
