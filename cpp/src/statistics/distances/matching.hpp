#pragma once

#include "rkpd/distances.hpp"
#include "statistics/diagrams/batch.hpp"

namespace rkpd {

/// The optimal matching over the dimensions of `batch`. The arguments are already checked.
Matching match(DiagramView a, DiagramView b, const Batch& batch, const DistanceOptions& options);

}  // namespace rkpd
