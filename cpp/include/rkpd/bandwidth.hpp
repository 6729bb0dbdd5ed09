#pragma once

#include <cstdint>

#include "rkpd/execution.hpp"
#include "rkpd/points.hpp"

namespace rkpd {

/// The paper's sigma(k): the median distance from a point to its k-th nearest other point.
/// Throws if that is zero, as it is when most rows are repeated more than k times.
double knn_bandwidth(Points points, std::int64_t k, const Execution& execution = {});

}  // namespace rkpd
