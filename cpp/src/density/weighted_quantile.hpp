#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <span>

namespace rkpd {

struct WeightedValue {
  double value, weight;
};

inline double total_weight(std::span<const WeightedValue> items) {
  return std::accumulate(items.begin(), items.end(), 0.0,
                         [](double sum, const WeightedValue& item) { return sum + item.weight; });
}

/// Moves the fewest small values that together weigh `weight` to the front, the largest of them last, and
/// returns their number. If all of them weigh less, it takes them all. Linear time; needs an item.
inline std::size_t select_by_weight(std::span<WeightedValue> items, double weight) {
  weight *= 1 - 1e-9;  // Equal weights often reach the target exactly, and rounding must not decide.
  auto first = items.begin(), last = items.end();
  while (last - first > 1) {
    const auto middle = first + (last - first - 1) / 2;
    std::nth_element(first, middle, last, [](auto a, auto b) { return a.value < b.value; });
    const double lower = total_weight({first, middle + 1});
    if (lower >= weight) {
      last = middle + 1;
    } else {
      weight -= lower;
      first = middle + 1;
    }
  }
  return last - items.begin();
}

inline double weighted_quantile(std::span<WeightedValue> items, double share) {
  return items[select_by_weight(items, share * total_weight(items)) - 1].value;
}

}  // namespace rkpd
