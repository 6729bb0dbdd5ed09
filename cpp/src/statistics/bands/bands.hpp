#pragma once

#include <vector>

#include "density/filter.hpp"
#include "rkpd/confidence.hpp"

namespace rkpd {

// Both give edges in the levels of the filter's field. A density's are for the kernel scaled to K(x, x) = 1.

std::vector<ConfidenceBand::Edge> bootstrap_edges(const Filter& filter, const BandOptions& options);

/// Throws where the theorem's assumptions fail.
std::vector<ConfidenceBand::Edge> theorem_edges(const Filter& filter, const BandOptions& options);

}  // namespace rkpd
