// Optimal transport by column generation. The network simplex sees only a few arcs for each bar: first those
// that a coarser copy of the problem used, then those that a tree search finds to violate the dual solution.
// The same search bounds the optimum from below.

#include <numeric>
#include <tuple>

#include "statistics/distances/network_simplex.hpp"
#include "statistics/distances/partners.hpp"
#include "statistics/distances/pricing.hpp"
#include "support/parallel.hpp"

namespace rkpd {
namespace {

using Arc = NetworkSimplex::Arc;
using Flow = NetworkSimplex::Flow;
using Mass = NetworkSimplex::Mass;
using Node = NetworkSimplex::Node;

// Sites merged into one at each coarser level, and the number at which all arcs are affordable.
constexpr std::size_t kMerged = 4;
constexpr std::size_t kCoarsest = 8;
constexpr std::size_t kSearchGrain = 512;

/// The distinct bars of a diagram, spatially sorted, with their multiplicities.
struct Sites {
  std::vector<Pair> bars;
  std::vector<Mass> masses;

  std::size_t size() const { return bars.size(); }
};

Sites coarsen(const Sites& fine) {
  Sites coarse;
  for (std::size_t begin = 0; begin < fine.size(); begin += kMerged) {
    Pair sum{0, 0};
    Mass mass = 0;
    for (std::size_t site = begin; site < std::min(begin + kMerged, fine.size()); ++site) {
      sum.low += fine.masses[site] * fine.bars[site].low;
      sum.high += fine.masses[site] * fine.bars[site].high;
      mass += fine.masses[site];
    }
    coarse.bars.push_back({sum.low / mass, sum.high / mass});
    coarse.masses.push_back(mass);
  }
  return coarse;
}

/// Sources are the sites of `a`, and sinks those of `b`, numbered after them.
class Transport {
 public:
  Transport(const Sites& a, const Sites& b, const Cost& cost)
      : a_(a), b_(b), cost_(cost), simplex_(through_diagonal(a, b, cost)) {}

  /// Stops when the cost is within `factor` of the optimum.
  std::vector<Flow> solve(double factor) {
    add_first_arcs(factor);
    for (bool from_a = true;; from_a = !from_a) {
      simplex_.solve();
      const double gap = add_violated_arcs(from_a);
      if (gap <= simplex_.cost() * (1 - 1 / factor)) return simplex_.flows();
    }
  }

 private:
  static NetworkSimplex through_diagonal(const Sites& a, const Sites& b, const Cost& cost) {
    std::vector<Mass> masses = a.masses;
    masses.insert(masses.end(), b.masses.begin(), b.masses.end());
    std::vector<double> costs;
    costs.reserve(masses.size());
    for (const Pair bar : a.bars) costs.push_back(cost.to_diagonal(bar));
    for (const Pair bar : b.bars) costs.push_back(cost.to_diagonal(bar));
    return {a.size(), masses, costs};
  }

  Arc arc(std::size_t in_a, std::size_t in_b) const {
    return {static_cast<Node>(in_a), static_cast<Node>(a_.size() + in_b),
            cost_(sup_distance(a_.bars[in_a], b_.bars[in_b]))};
  }

  void add_all_arcs(std::size_t first_a, std::size_t first_b, std::size_t count) {
    for (std::size_t in_a = first_a; in_a < std::min(first_a + count, a_.size()); ++in_a) {
      for (std::size_t in_b = first_b; in_b < std::min(first_b + count, b_.size()); ++in_b) {
        const Arc direct = arc(in_a, in_b);
        if (simplex_.reduced_cost(direct) < 0) simplex_.add(direct);
      }
    }
  }

  void add_first_arcs(double factor) {
    if (std::max(a_.size(), b_.size()) <= kCoarsest) return add_all_arcs(0, 0, kCoarsest);
    const Sites coarse_a = coarsen(a_);
    const Sites coarse_b = coarsen(b_);
    for (const Flow flow : Transport(coarse_a, coarse_b, cost_).solve(factor)) {
      add_all_arcs(flow.source * kMerged, (flow.sink - coarse_a.size()) * kMerged, kMerged);
    }
  }

  /// Adds the most violated arcs at each site of one diagram. Lowering each site's potential by its worst
  /// makes the dual feasible, so the result bounds what is left to gain.
  double add_violated_arcs(bool from_a) {
    const auto of_a = simplex_.potentials().first(a_.size());
    const auto of_b = simplex_.potentials().subspan(a_.size(), b_.size());
    const Sites& from = from_a ? a_ : b_;
    const Pricing pricing(from_a ? b_.bars : a_.bars, from_a ? of_b : of_a, cost_);
    const double rounding = simplex_.rounding();
    std::vector<Pricing::Shortlist> cheapest(from.size());
    parallel_for(from.size(), kSearchGrain, [&](std::size_t begin, std::size_t end) {
      for (std::size_t site = begin; site < end; ++site) {
        cheapest[site] = pricing.cheapest(from.bars[site], (from_a ? of_a : of_b)[site] - rounding, rounding);
      }
    });

    double gap = 0;
    for (std::size_t site = 0; site < from.size(); ++site) {
      double worst = 0;
      for (const BarIndex other : cheapest[site]) {
        if (other == kNoBar) break;
        const Arc violated = from_a ? arc(site, other) : arc(other, site);
        const double reduced = simplex_.reduced_cost(violated);
        if (reduced >= -rounding) continue;
        simplex_.add(violated);
        worst = std::min(worst, reduced);
      }
      gap -= from.masses[site] * worst;
    }
    return gap;
  }

  const Sites& a_;
  const Sites& b_;
  Cost cost_;
  NetworkSimplex simplex_;
};

/// Merges equal bars into sites, so that ties make the problem smaller, and hands their rows back out.
class Grouping {
 public:
  explicit Grouping(BarSpan bars) : rows_(bars.size()) {
    std::iota(rows_.begin(), rows_.end(), 0);
    std::sort(rows_.begin(), rows_.end(), [&](BarIndex i, BarIndex j) {
      return std::tie(bars[i].low, bars[i].high) < std::tie(bars[j].low, bars[j].high);
    });
    std::vector<NumberedBar> distinct;
    std::vector<Mass> counts(bars.size(), 0);
    for (BarIndex rank = 0; rank < bars.size(); ++rank) {
      const Pair bar = bars[rows_[rank]];
      if (distinct.empty() || distinct.back().bar != bar) distinct.push_back({bar, rank});
      ++counts[distinct.back().row];
    }
    sort_spatially(distinct);
    for (const auto& [bar, rank] : distinct) {
      sites_.bars.push_back(bar);
      sites_.masses.push_back(counts[rank]);
      next_rank_.push_back(rank);
    }
  }

  const Sites& sites() const { return sites_; }
  BarIndex take_row(std::size_t site) { return rows_[next_rank_[site]++]; }

 private:
  Sites sites_;
  std::vector<BarIndex> rows_, next_rank_;
};

}  // namespace

Partners wasserstein_partners(BarSpan a, BarSpan b, double p, double tol) {
  // This gives the scale: its longest edge, to the power p, is at most e^4 times the optimal cost.
  Partners partners = bottleneck_partners(a, b, std::expm1(4 / p));
  std::vector<double> lengths;
  for_each_edge(a, b, partners, [&](BarIndex, BarIndex, double length) { lengths.push_back(length); });
  Cost cost{p, lengths.empty() ? 0 : *std::max_element(lengths.begin(), lengths.end())};
  if (cost.unit == 0 || a.empty() || b.empty()) return partners;
  cost.cap = 2 * std::transform_reduce(lengths.begin(), lengths.end(), 0.0, std::plus(), cost);

  Grouping first(a), second(b);
  std::fill(partners.begin(), partners.end(), kNoBar);
  // Within this factor of the optimum, no solution uses a capped edge.
  const double factor = std::min(std::pow(1 + tol, p), 1.5);
  for (const Flow flow : Transport(first.sites(), second.sites(), cost).solve(factor)) {
    for (Mass moved = 0; moved < flow.mass; ++moved) {
      partners[first.take_row(flow.source)] = second.take_row(flow.sink - first.sites().size());
    }
  }
  return partners;
}

}  // namespace rkpd
