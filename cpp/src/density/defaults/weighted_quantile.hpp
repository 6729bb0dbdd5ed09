#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

namespace rkpd {

/// The least value that, with all smaller ones, has more than `share` of the weight. For short arrays.
inline double weighted_quantile(std::span<const double> values, std::span<const double> weights,
                                double share) {
  std::vector<std::size_t> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  if (!std::ranges::is_sorted(values)) std::ranges::sort(order, {}, [&](std::size_t i) { return values[i]; });
  // Equal weights often reach the share exactly, and rounding must not decide.
  double remaining = (share + 1e-9) * std::accumulate(weights.begin(), weights.end(), 0.0);
  for (const std::size_t i : order) {
    remaining -= weights[i];
    if (remaining < 0) return values[i];
  }
  return values[order.back()];
}

}  // namespace rkpd
