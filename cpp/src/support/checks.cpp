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
  refuse(name, " has ", static_cast<std::size_t>(bad),
         std::isfinite(values[first]) ? " overflowing value" : " non-finite value", bad == 1 ? "" : "s",
         ", the first in row ", first / points.dim, "; drop or fill them");
}

void check_sample(Points points, std::span<const double> sample_weight) {
  check_points(points, "points");
  require(points.size() > 0, "points is empty; give at least one point");
  if (sample_weight.empty()) return;
  require(sample_weight.size() == points.size(), "sample_weight has ", sample_weight.size(), " values for ",
          points.size(), " points; give one for each point");
  const auto bad = std::find_if(sample_weight.begin(), sample_weight.end(),
                                [](double weight) { return !std::isfinite(weight) || weight < 0; });
  if (bad != sample_weight.end()) {
    refuse("sample_weight is ", *bad, " in row ", bad - sample_weight.begin(),
           "; weights must be finite and non-negative");
  }
  require(std::any_of(sample_weight.begin(), sample_weight.end(), [](double weight) { return weight > 0; }),
          "sample_weight is zero in every row; at least one weight must be positive");
}

}  // namespace rkpd
