#include "support/checks.hpp"

#include <algorithm>
#include <cmath>

#include "support/parallel.hpp"

namespace rkpd {
namespace {

// Differences of coordinates within this bound cannot overflow.
constexpr double kMaxCoordinate = 1e307;

bool out_of_range(double value) { return !(std::abs(value) <= kMaxCoordinate); }

}  // namespace

void check_positive(double value, std::string_view name) {
  require(std::isfinite(value) && value > 0, name, " is ", value, "; it must be positive and finite");
}

void check_points(Points points, std::string_view name) {
  const auto values = points.coordinates;
  require(points.dim > 0, name, " has no columns; give at least one coordinate");
  require(values.size() % points.dim == 0, name, " has ", values.size(),
          " values, which is not whole rows of ", points.dim);
  require(points.size() <= kMaxPoints, name, " has ", points.size(), " rows, past the limit of ", kMaxPoints,
          "; take a sample");
  const double bad = parallel_sum(values.size(), kCheapGrain, [&](std::size_t begin, std::size_t end) {
    return static_cast<double>(std::count_if(values.begin() + begin, values.begin() + end, out_of_range));
  });
  if (bad == 0) return;
  const std::size_t first = std::find_if(values.begin(), values.end(), out_of_range) - values.begin();
  require(false, name, " has ", static_cast<std::size_t>(bad),
          std::isfinite(values[first]) ? " overflowing value" : " non-finite value", bad == 1 ? "" : "s",
          ", the first in row ", first / points.dim, "; drop or fill them");
}

void check_sample(Points points, std::span<const double> sample_weight) {
  check_points(points, "points");
  require(points.size() > 0, "points is empty; give at least one point");
  if (sample_weight.empty()) return;
  require(sample_weight.size() == points.size(), "sample_weight has ", sample_weight.size(), " values for ",
          points.size(), " points; give one for each point");
  for (std::size_t row = 0; row < sample_weight.size(); ++row) {
    require(std::isfinite(sample_weight[row]) && sample_weight[row] >= 0, "sample_weight is ",
            sample_weight[row], " in row ", row, "; weights must be finite and non-negative");
  }
  require(*std::max_element(sample_weight.begin(), sample_weight.end()) > 0,
          "sample_weight is zero in every row; at least one weight must be positive");
}

}  // namespace rkpd
