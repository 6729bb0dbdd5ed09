#include "density/defaults/rounding.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <span>
#include <vector>

#include "rkpd/grid.hpp"
#include "support/median.hpp"

namespace rkpd {
namespace {

// Fewer levels may be categories, or the edges of a shape.
constexpr std::size_t kFewestLevels = 6;
// Of the points, those that share their level; of the gaps between levels, those that are one step long.
constexpr double kTiedShare = 0.9, kEvenShare = 0.7;
constexpr double kStepError = 0.05;

// The values rise.
double step_of(std::span<const double> values) {
  std::vector<double> gaps;
  std::size_t tied = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const bool as_last = i > 0 && values[i - 1] == values[i];
    tied += as_last || (i + 1 < values.size() && values[i + 1] == values[i]);
    if (i > 0 && !as_last) gaps.push_back(values[i] - values[i - 1]);
  }
  if (gaps.size() + 1 < kFewestLevels || tied < kTiedShare * values.size()) return 0;
  const double step = median(gaps);
  const auto is_even = [&](double gap) { return std::abs(gap - step) < kStepError * step; };
  return std::ranges::count_if(gaps, is_even) >= kEvenShare * gaps.size() ? step : 0;
}

}  // namespace

std::vector<double> rounding_steps(Points points) {
  std::vector<double> steps(points.dim);
  // In more dimensions, neighbours lie many steps apart.
  if (points.dim > kMaxGridDim) return steps;
  // Even strides could fall in step with rows that scan a lattice.
  std::vector<std::size_t> rows(std::min(kRoundingSample, points.size()));
  for (std::size_t i = 0; i < rows.size(); ++i)
    rows[i] = rows.size() == points.size() ? i : points.size() * std::fmod(i * std::numbers::phi, 1.0);
  double widest_unrounded = 0;
  for (std::size_t j = 0; j < points.dim; ++j) {
    std::vector<double> column(rows.size());
    std::ranges::transform(rows, column.begin(), [&](std::size_t row) { return points[row][j]; });
    std::ranges::sort(column);
    steps[j] = step_of(column);
    const std::size_t tail = column.size() / 20;
    if (steps[j] == 0)
      widest_unrounded = std::max(widest_unrounded, column[column.size() - 1 - tail] - column[tail]);
  }
  // Levels that lie farther apart than what is on them is wide are groups, not a shape that was rounded.
  if (widest_unrounded > 0)
    std::ranges::replace_if(steps, [&](double step) { return step > widest_unrounded; }, 0);
  return steps;
}

}  // namespace rkpd
