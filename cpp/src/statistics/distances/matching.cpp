#include "statistics/distances/matching.hpp"

#include <array>

#include "statistics/distances/partners.hpp"
#include "support/checks.hpp"
#include "support/memory.hpp"

namespace rkpd {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
// Working memory for each bar: mostly the arcs of the transport problem.
constexpr double kBytesPerBar = 600;
// Below this many bars in all, asking the system for its free memory would cost more than the matching.
constexpr std::size_t kFewBars = 100'000;
// Past this order, the p-norm of any number of lengths rounds to their maximum.
constexpr double kMaxFiniteOrder = 1e18;

/// The rows of one diagram, by the kind of partner that they can have.
struct Kinds {
  explicit Kinds(BarSpan bars) {
    for (BarIndex row = 0; row < bars.size(); ++row) {
      const Pair bar = bars[row];
      if (bar.low == bar.high) {
        on_diagonal.push_back(row);
      } else if (is_finite(bar)) {
        finite.push_back(bar);
        finite_rows.push_back(row);
      } else if (std::isfinite(bar.low)) {
        infinite[0].emplace_back(bar.low, row);
      } else if (std::isfinite(bar.high)) {
        infinite[1].emplace_back(bar.high, row);
      } else {
        infinite[2].emplace_back(0, row);
      }
    }
    for (auto& ends : infinite) std::sort(ends.begin(), ends.end());
  }

  std::ptrdiff_t row_of(BarIndex index) const {
    return index == kNoBar ? Match::kDiagonal : std::ptrdiff_t{finite_rows[index]};
  }

  std::vector<Pair> finite;
  std::vector<BarIndex> finite_rows, on_diagonal;
  /// (finite end, row) for bars that are infinite above, below and both ways.
  std::array<std::vector<std::pair<double, BarIndex>>, 3> infinite;
};

// On a line, matching in sorted order is optimal for every p.
void match_infinite_bars(const Kinds& first, const Kinds& second, std::size_t dim,
                         std::vector<Match>& matches) {
  for (std::size_t kind = 0; kind < first.infinite.size(); ++kind) {
    const auto& of_a = first.infinite[kind];
    const auto& of_b = second.infinite[kind];
    for (std::size_t rank = 0; rank < std::max(of_a.size(), of_b.size()); ++rank) {
      Match match{dim, Match::kDiagonal, Match::kDiagonal, kInfinity};
      if (rank < of_a.size()) match.a = of_a[rank].second;
      if (rank < of_b.size()) match.b = of_b[rank].second;
      if (rank < std::min(of_a.size(), of_b.size()))
        match.length = std::abs(of_a[rank].first - of_b[rank].first);
      matches.push_back(match);
    }
  }
}

void match_dimension(BarSpan a, BarSpan b, std::size_t dim, const DistanceOptions& options,
                     std::vector<Match>& matches) {
  if (const std::size_t bars = a.size() + b.size(); bars > kFewBars) {
    require_memory(kBytesPerBar * bars, join("matching ", bars, " bars"), "drop the shortest bars");
  }
  const Kinds first(a), second(b);
  match_infinite_bars(first, second, dim, matches);
  const Partners partners = options.p > kMaxFiniteOrder
                                ? bottleneck_partners(first.finite, second.finite, options.tol)
                                : wasserstein_partners(first.finite, second.finite, options.p, options.tol);
  for_each_edge(first.finite, second.finite, partners, [&](BarIndex in_a, BarIndex in_b, double length) {
    matches.push_back({dim, first.row_of(in_a), second.row_of(in_b), length});
  });
  for (const BarIndex row : first.on_diagonal) matches.push_back({dim, row, Match::kDiagonal, 0});
  for (const BarIndex row : second.on_diagonal) matches.push_back({dim, Match::kDiagonal, row, 0});
}

double norm(const std::vector<Match>& matches, double p) {
  double longest = 0;
  for (const Match& match : matches) longest = std::max(longest, match.length);
  if (p > kMaxFiniteOrder || longest == 0 || longest == kInfinity) return longest;
  // Relative to the longest, no power overflows. A plain sum needs no such care, and stays exact on integers.
  double sum = 0;
  for (const Match& match : matches) sum += p == 1 ? match.length : std::pow(match.length / longest, p);
  return p == 1 ? sum : longest * std::pow(sum, 1 / p);
}

}  // namespace

Matching match(DiagramView a, DiagramView b, const Batch& batch, const DistanceOptions& options) {
  std::vector<Match> matches;
  for (const std::size_t dim : batch.dims) match_dimension(a[dim], b[dim], dim, options, matches);
  return {norm(matches, options.p), std::move(matches)};
}

}  // namespace rkpd
