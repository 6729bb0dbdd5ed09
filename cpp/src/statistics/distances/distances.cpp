#include "rkpd/distances.hpp"

#include <atomic>
#include <limits>

#include "statistics/distances/matching.hpp"
#include "support/checks.hpp"
#include "support/memory.hpp"
#include "support/parallel.hpp"

namespace rkpd {
namespace {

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
  return wasserstein(a, b, {.dim = dim, .p = std::numeric_limits<double>::infinity()}, execution);
}

std::vector<double> distance_matrix(const DiagramViews& diagrams, const DistanceOptions& options,
                                    const Execution& execution) {
  return fill_matrix(diagrams, diagrams, true, options, execution);
}

std::vector<double> distance_matrix(const DiagramViews& diagrams, const DiagramViews& others,
                                    const DistanceOptions& options, const Execution& execution) {
  return fill_matrix(diagrams, others, false, options, execution);
}

}  // namespace rkpd
