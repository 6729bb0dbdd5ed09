#include "density/defaults/rounding.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "rkpd/grid.hpp"
#include "support/median.hpp"

namespace rkpd {
namespace {

// Levels show as stripes only if each holds more sites than there are levels: up to 1,000 in a million sites.
constexpr std::size_t kSampleSize = 2048;
// Fewer levels may be categories, or the edges of a shape.
constexpr std::size_t kFewestLevels = 6;
// Of the sites, those that share their level; of the gaps between levels, those that are one step long.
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

double rounding_step(const Sites& sites) {
  // In more dimensions, neighbours lie many steps apart.
  if (sites.dim() > kMaxGridDim) return 0;
  std::vector<Row> sample = sites.sample(kSampleSize);
  sample.erase(std::unique(sample.begin(), sample.end()), sample.end());
  const std::vector<double> coordinates = sites.positions(sample);
  double largest = 0;
  for (std::size_t j = 0; j < sites.dim(); ++j) {
    std::vector<double> column(sample.size());
    for (std::size_t i = 0; i < column.size(); ++i) column[i] = coordinates[i * sites.dim() + j];
    largest = std::max(largest, step_of(std::move(column)));
  }
  return largest;
}

}  // namespace rkpd
