#include "rkpd/distances.hpp"

#include <array>
#include <atomic>

#include "statistics/batch.hpp"
#include "statistics/distances/partners.hpp"
#include "support/checks.hpp"
#include "support/memory.hpp"
#include "support/parallel.hpp"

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
  explicit Kinds(Bars bars) {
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

void match_dimension(Bars a, Bars b, std::size_t dim, const DistanceOptions& options,
                     std::vector<Match>& matches) {
  if (const std::size_t bars = a.size() + b.size(); bars > kFewBars) {
    require_memory(kBytesPerBar * bars, join("matching ", bars, " bars"), "drop the shortest bars");
  }
  const Kinds first(a), second(b);
  // On a line, matching in sorted order is optimal for every p.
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

Matching match(DiagramView a, DiagramView b, const Batch& batch, const DistanceOptions& options) {
  std::vector<Match> matches;
  for (const std::size_t dim : batch.dims) match_dimension(a[dim], b[dim], dim, options, matches);
  return {norm(matches, options.p), std::move(matches)};
}

Batch check_arguments(const DiagramViews& diagrams, const DistanceOptions& options) {
  require(options.p >= 1, "p is ", options.p,
          "; it must be at least 1, or infinite for the bottleneck distance");
  require(options.tol >= 0 && std::isfinite(options.tol), "tol is ", options.tol,
          "; it must be a finite relative error, or 0 for the exact distance");
  return check_batch(diagrams, options.dim);
}

/// With `symmetric`, the rows are the columns, and each distance is computed once.
std::vector<double> fill_matrix(const DiagramViews& rows, const DiagramViews& columns, bool symmetric,
                                const DistanceOptions& options, const Execution& execution) {
  const ExecutionScope scope(execution);
  DiagramViews all = rows;
  if (!symmetric) all.insert(all.end(), columns.begin(), columns.end());
  const Batch batch = check_arguments(all, options);
  const double entries = static_cast<double>(rows.size()) * columns.size();
  require_memory(entries * sizeof(double), join("a ", rows.size(), " x ", columns.size(), " distance matrix"),
                 "compute it in blocks of rows");

  std::vector<double> matrix = large_vector<double>(rows.size() * columns.size());
  const Stage stage("distances");
  std::atomic<std::size_t> done = 0;
  parallel_tasks(matrix.size(), [&](std::size_t entry) {
    const std::size_t row = entry / columns.size(), column = entry % columns.size();
    if (symmetric && column <= row) return;
    matrix[entry] = match(rows[row], columns[column], batch, options).distance;
    if (symmetric) matrix[column * columns.size() + row] = matrix[entry];
    stage.advance((done += symmetric ? 2 : 1) / entries);
  });
  return matrix;
}

}  // namespace

Matching optimal_matching(DiagramView a, DiagramView b, const DistanceOptions& options,
                          const Execution& execution) {
  const ExecutionScope scope(execution);
  const Stage stage("matching");
  return match(a, b, check_arguments({a, b}, options), options);
}

double wasserstein(DiagramView a, DiagramView b, const DistanceOptions& options, const Execution& execution) {
  return optimal_matching(a, b, options, execution).distance;
}

double bottleneck(DiagramView a, DiagramView b, Dimension dim, const Execution& execution) {
  return wasserstein(a, b, {.dim = dim, .p = kInfinity}, execution);
}

std::vector<double> distance_matrix(const DiagramViews& diagrams, const DistanceOptions& options,
                                    const Execution& execution) {
  return fill_matrix(diagrams, diagrams, true, options, execution);
}

std::vector<double> distance_matrix(const DiagramViews& diagrams, const DiagramViews& others,
                                    const DistanceOptions& options, const Execution& execution) {
  return fill_matrix(diagrams, others, false, options, execution);
}

double total_persistence(DiagramView diagram, Dimension dim, double p) {
  check_positive(p, "p");
  double total = 0;
  for (const std::size_t k : check_batch({diagram}, dim).dims) {
    for (const Pair bar : diagram[k]) total += is_finite(bar) ? std::pow(bar.persistence(), p) : 0;
  }
  require(std::isfinite(total), "the total persistence overflows at p = ", p,
          "; normalize the diagram first");
  return total;
}

Diagram normalize(const Diagram& diagram, Dimension dim) {
  double longest = 0;
  for (const std::size_t k : check_batch({diagram}, dim).dims) {
    for (const Pair bar : diagram[k]) longest = std::max(longest, is_finite(bar) ? bar.persistence() : 0);
  }
  if (longest == 0) return diagram;
  std::vector<std::vector<Pair>> pairs(diagram.dims());
  for (std::size_t k = 0; k < pairs.size(); ++k) {
    for (const Pair bar : diagram[k]) {
      const Pair scaled{bar.low / longest, bar.high / longest};
      require(
          std::isinf(scaled.low) == std::isinf(bar.low) && std::isinf(scaled.high) == std::isinf(bar.high),
          "the bar (", bar.low, ", ", bar.high, ") overflows when divided by ", longest, "; drop it first");
      pairs[k].push_back(scaled);
    }
  }
  return {pairs, diagram.superlevel()};
}

}  // namespace rkpd
