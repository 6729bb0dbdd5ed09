#pragma once

// The ground metric is the sup norm, so a bar lies half its persistence from the diagonal. A bar with an
// infinite end matches only a bar with the same infinite end; if one is left over, the distance is infinite.

#include <cstddef>
#include <vector>

#include "rkpd/diagram_view.hpp"
#include "rkpd/execution.hpp"

namespace rkpd {

struct DistanceOptions {
  /// Over all dimensions, bars still match only within their own.
  Dimension dim{};
  /// The order, at least 1. Infinity gives the bottleneck distance.
  double p = 1;
  /// The result is at least the true distance, and at most 1 + tol times it.
  double tol = 0;
};

double bottleneck(DiagramView a, DiagramView b, Dimension dim = {}, const Execution& execution = {});

/// The p-th root of the least sum of p-th powers.
double wasserstein(DiagramView a, DiagramView b, const DistanceOptions& options = {},
                   const Execution& execution = {});

struct Match {
  static constexpr std::ptrdiff_t kDiagonal = -1;

  std::size_t dim;
  std::ptrdiff_t a;  ///< A row of a[dim], or kDiagonal.
  std::ptrdiff_t b;
  double length;
};

struct Matching {
  double distance;
  std::vector<Match> matches;  ///< Every bar of both diagrams occurs once.
};

Matching optimal_matching(DiagramView a, DiagramView b, const DistanceOptions& options = {},
                          const Execution& execution = {});

/// The distances among `diagrams`, row by row.
std::vector<double> distance_matrix(const DiagramViews& diagrams, const DistanceOptions& options = {},
                                    const Execution& execution = {});

/// A row for each of `diagrams` and a column for each of `others`.
std::vector<double> distance_matrix(const DiagramViews& diagrams, const DiagramViews& others,
                                    const DistanceOptions& options = {}, const Execution& execution = {});

/// The sum of persistence^p over the finite bars.
double total_persistence(DiagramView diagram, Dimension dim = {}, double p = 1);

/// Divides every level by the persistence of the longest finite bar (of `dim`, if given), if there is one.
Diagram normalize(const Diagram& diagram, Dimension dim = {});

}  // namespace rkpd
