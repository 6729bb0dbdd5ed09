#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <string_view>

#include "rkpd/vectors.hpp"
#include "statistics/diagrams/batch.hpp"
#include "support/checks.hpp"

namespace rkpd {

/// The span of the finite values seen, from which a default window is made.
class Extent {
 public:
  void add(double value) {
    if (std::isfinite(value)) range_ = {std::min(range_.lower, value), std::max(range_.upper, value)};
  }

  Range range() const { return range_.lower <= range_.upper ? range_ : Range{0, 0}; }
  double width() const { return range().upper - range().lower; }

  /// A stand-in for a width of zero.
  double magnitude() const { return range().upper != 0 ? std::abs(range().upper) : 1; }

 private:
  Range range_{std::numeric_limits<double>::infinity(), -std::numeric_limits<double>::infinity()};
};

/// The policy for infinite ends. Finite values outside the window stay where they are.
inline double cut_at_edge(double value, Range window) {
  return std::isinf(value) ? std::clamp(value, window.lower, window.upper) : value;
}

inline void check_range(const std::optional<Range>& range, std::string_view name) {
  if (!range) return;
  // Wide enough for the default window of any diagram, and too narrow for a difference to overflow.
  constexpr double kLimit = 1e305;
  const auto [lower, upper] = *range;
  require(-kLimit <= lower && lower < upper && upper <= kLimit, name, " is (", lower, ", ", upper,
          "); it must be (lower, upper) with lower < upper, both within ", kLimit, " of zero");
}

/// As `check_batch`, for work on a single dimension.
inline Batch check_one_dimension(const DiagramViews& diagrams, Dimension dim) {
  Batch batch = check_batch(diagrams, dim);
  require(batch.dims.size() == 1, "dim is not given, and the diagrams hold ", batch.dims.size(),
          " dimensions; choose one");
  return batch;
}

}  // namespace rkpd
