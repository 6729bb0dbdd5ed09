#include "density/defaults/rounding.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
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

double step_of(std::vector<double> values) {
  std::ranges::sort(values);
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
  for (std::size_t j = 0; j < points.dim; ++j) {
    std::vector<double> column(rows.size());
    std::ranges::transform(rows, column.begin(), [&](std::size_t row) { return points[row][j]; });
    steps[j] = step_of(std::move(column));
  }
  return steps;
}

}  // namespace rkpd
