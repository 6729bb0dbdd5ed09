#pragma once

#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include "rkpd/diagram_view.hpp"

namespace rkpd {

using BarSpan = std::span<const Pair>;

inline bool is_finite(Pair bar) { return std::isfinite(bar.low) && std::isfinite(bar.high); }

/// What the diagrams of one call have in common.
struct Batch {
  std::vector<std::size_t> dims;  ///< Those to work on.
  bool superlevel = false;        ///< Bare bars follow the Diagrams beside them, or else are sublevel.
};

/// Refuses mixed directions, a dimension that no diagram holds, and bars that are not (low, high).
Batch check_batch(const DiagramViews& diagrams, Dimension dim);

}  // namespace rkpd
