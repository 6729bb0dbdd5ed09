#pragma once

#include <vector>

#include "density/filter.hpp"
#include "rkpd/confidence.hpp"

namespace rkpd {

// Both give edges in the levels of the filter's field. A density's are for the kernel scaled to K(x, x) = 1.

std::vector<ConfidenceBand::Edge> bootstrap_edges(const Filter& filter, const BandOptions& options);

/// Throws where the theorem's assumptions fail.
std::vector<ConfidenceBand::Edge> theorem_edges(const Filter& filter, const BandOptions& options);

/// The edge for diagrams that are off by at most `error` in the bottleneck distance.
inline ConfidenceBand::Edge straight_edge(double error) { return {{0, 2 * error}}; }

}  // namespace rkpd
