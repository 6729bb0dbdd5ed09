#include "density/defaults/counts.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "density/defaults/weighted_quantile.hpp"
#include "density/sums/kernel_sums.hpp"

namespace rkpd {
namespace {

constexpr std::size_t kSampleSize = 4096;
// Lower, and clutter beside the features would set their level. Higher, and the densest feature would.
constexpr double kFeatureQuantile = 0.3;
constexpr int kValleySteps = 16;

}  // namespace

Counts::Counts(const Sites& sites, const KdTree& tree, std::span<const double> counts)
    : sites_(sites.sample(kSampleSize)) {
  Buffer<double> by_row(counts.size());
  to_input_order(tree, counts, by_row);
  const auto count = [&](Row site) { return std::max(by_row[sites.row(site)] - sites.weight(site), 0.0); };
  std::ranges::stable_sort(sites_, {}, count);
  for (const Row site : sites_) values_.push_back(count(site) / sites.unit_weight());
}

std::size_t Counts::below(double count) const {
  return std::ranges::lower_bound(values_, count) - values_.begin();
}

double Counts::features(double clutter) const {
  std::vector<double> votes(values_.size());
  std::ranges::transform(values_, votes.begin(), [&](double count) {
    return count > clutter ? std::pow(1 - clutter / count, 2) : 0;
  });
  return weighted_quantile(values_, votes, kFeatureQuantile);
}

double Counts::valley(double clutter) const {
  const double width = 0.8 * std::sqrt(clutter) + 0.1 * clutter;  // Poisson noise, and the rate's error.
  const auto near = [&](double count) -> double { return below(count + width) - below(count - width); };
  const double first = clutter + 2 * width, last = features(clutter);
  if (last < first) return std::numeric_limits<double>::infinity();
  double rarest = near(last);
  for (int step = 0; step < kValleySteps; ++step)
    rarest = std::min(rarest, near(std::lerp(first, last, 1.0 * step / kValleySteps)));
  // The least of many counts is low by chance, by about a standard deviation.
  return (rarest + std::sqrt(rarest) + 1) / std::max(near(clutter), 1.0);
}

}  // namespace rkpd
