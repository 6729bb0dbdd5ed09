#pragma once

#include <algorithm>
#include <span>

#include "support/checks.hpp"
#include "support/memory.hpp"
#include "support/parallel.hpp"

namespace rkpd {

/// Runs action(i) for each i below `size`, for actions of about a nanosecond.
template <class Action>
void for_each_index(std::size_t size, const Action& action) {
  parallel_for(size, kCheapGrain / 2, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) action(i);
  });
}

template <class Values>
auto gather(const Values& values, std::span<const Row> positions) {
  Buffer<typename Values::value_type> chosen(positions.size());
  for_each_index(positions.size(), [&](std::size_t i) { chosen[i] = values[positions[i]]; });
  return chosen;
}

inline void fill_zeros(std::span<double> values) {
  parallel_for(values.size(), 2 * kCheapGrain, [&](std::size_t begin, std::size_t end) {
    std::fill(values.begin() + begin, values.begin() + end, 0.0);
  });
}

/// The largest of the values and 0.
inline double largest(std::span<const double> values) {
  const auto parts = parallel_map(values.size(), kCheapGrain, [&](std::size_t begin, std::size_t end) {
    return std::reduce(values.begin() + begin, values.begin() + end, 0.0,
                       [](double a, double b) { return a > b ? a : b; });
  });
  return parts.empty() ? 0 : *std::max_element(parts.begin(), parts.end());
}

}  // namespace rkpd
