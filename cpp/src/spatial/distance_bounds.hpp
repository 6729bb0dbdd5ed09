#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>

#include "simd/ball.hpp"
#include "spatial/kd_tree.hpp"

namespace rkpd {

/// The squares of shorter lengths are lost in underflow.
inline constexpr double kShortestLength = 0x1p-528;

/// The squared distances between the nearest points of two boxes and between the farthest. Either box may be
/// one point.
inline simd::Range distances2(const double* low, const double* high, const double* other_low,
                              const double* other_high, std::size_t dim) {
  simd::Range range{0, 0};
  for (std::size_t j = 0; j < dim; ++j) {
    const double below = low[j] - other_high[j], above = other_low[j] - high[j];
    const double overhang = std::max(below, above), span = std::min(below, above);
    const double gap = (overhang + std::abs(overhang)) / 2;  // Not below 0, with no branch.
    range.low += gap * gap;
    range.high += span * span;
  }
  return range;
}

/// Whether a node is, to rounding, one point when seen from this squared distance.
inline bool is_bead(const KdTree& tree, KdTree::NodeId id, double distance2) {
  constexpr double kLastDigits2 = 1e-29;
  const double largest2 = std::max(kLastDigits2 * distance2, kShortestLength * kShortestLength);
  const double *low = tree.low(id), *high = tree.high(id);
  double diagonal2 = 0;
  for (std::size_t j = 0; j < tree.dim() && diagonal2 <= largest2; ++j) {
    diagonal2 += (high[j] - low[j]) * (high[j] - low[j]);
  }
  return diagonal2 <= largest2;
}

/// Widens a range for a ball's squared radius, to allow for rounding and for a shift of the ball's centre. A
/// radius changes no faster than the centre moves.
inline simd::Range widen(simd::Range radii2, std::size_t dim, double shift = 0) {
  const double rounding = (dim + 32) * std::numeric_limits<double>::epsilon();
  const double longest = std::sqrt(radii2.high) + shift, margin = rounding * longest + 2 * kShortestLength;
  const double low = std::max(std::sqrt(radii2.low) - shift - margin, 0.0), high = longest + margin;
  return {low * low, high * high};
}

}  // namespace rkpd
