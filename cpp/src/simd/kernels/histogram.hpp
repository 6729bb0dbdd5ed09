#pragma once

#include "simd/ball.hpp"
#include "simd/kernels/lanes.hpp"

namespace rkpd::simd {
namespace {

/// From the least of `lows` to the greatest of `highs`. There is at least one of each.
inline Range range_of(const double* lows, const double* highs, std::size_t count) {
  Vector low = broadcast(lows[0]), high = broadcast(highs[0]);
  for_each_vector(0, count, [&](std::size_t i, Mask real) {
    low = real ? min(low, load(lows + i)) : low;
    high = real ? max(high, load(highs + i)) : high;
  });
  return {least(low), greatest(high)};
}

/// Finds where a running total of weights, in the order of their keys, reaches a level, with no sorting.
class Histogram {
 public:
  /// For about `count` keys, all in a finite range.
  Histogram(Range range, std::size_t count) : low_(range.low) {
    const double scale = ((count < kMaxBins ? count : kMaxBins) - 0.5) / (range.high - range.low);
    scale_ = scale < __DBL_MAX__ ? scale : __DBL_MAX__;
    top_ = static_cast<int>((range.high - low_) * scale_);
  }

  bool has_one_bin() const { return top_ == 0; }
  Mask before_bin(Vector keys, double bin) const { return (keys - low_) * scale_ < bin; }

  /// The first bin through which the weights add up to the level, or else the last.
  int bin_reaching(double level, const double* keys, const double* weights, std::size_t count) const {
    double totals[kMaxBins];
    for (int bin = 0; bin <= top_; ++bin) totals[bin] = 0;
    for (std::size_t i = 0; i < count; ++i) totals[static_cast<int>((keys[i] - low_) * scale_)] += weights[i];
    int bin = 0;
    for (double held = totals[0]; held < level && bin < top_;) held += totals[++bin];
    return bin;
  }

 private:
  static constexpr std::size_t kMaxBins = 128;

  double low_, scale_;
  int top_;
};

}  // namespace
}  // namespace rkpd::simd
