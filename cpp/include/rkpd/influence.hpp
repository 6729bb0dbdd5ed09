#pragma once

// Each function is a derivative in epsilon, at 0, as a share epsilon of the sample's weight moves to one
// point. The bandwidth, a loss's final knots and a DTM's mass stay fixed. See docs/influence.md.

#include <span>
#include <vector>

#include "rkpd/filter_function.hpp"

namespace rkpd {

/// The influence function of one point: the derivative of the filter function at each query.
std::vector<double> influence(const FilterFunction& function, std::span<const double> point, Points query,
                              const Execution& execution = {});

/// For each point, the derivative of the bottleneck distance from `function.diagram(options)`.
std::vector<double> persistence_influence(const FilterFunction& function, Points points,
                                          const DiagramOptions& options = {},
                                          const Execution& execution = {});

struct GrossInfluence {
  double value;
  std::vector<double> point;
};

/// The largest persistence influence among the nodes of `region`, and a node that has it.
GrossInfluence gross_influence(const FilterFunction& function, const Grid& region,
                               const DiagramOptions& options = {}, const Execution& execution = {});

/// For each point, a bound on the size of both of its influences: Theorem 4.1 with the mean of rho'' as the
/// divisor. Throws for a DTM, and where that mean is not positive.
std::vector<double> influence_bound(const FilterFunction& function, Points points,
                                    const Execution& execution = {});

}  // namespace rkpd
