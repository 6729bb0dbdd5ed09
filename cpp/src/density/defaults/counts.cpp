#include "density/defaults/counts.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "density/weighted_quantile.hpp"
#include "support/arrays.hpp"

namespace rkpd {
namespace {

constexpr std::size_t kSampleSize = 4096;
// Lower, and clutter beside the features would set their level. Higher, and the densest feature would.
constexpr double kFeatureQuantile = 0.3;
constexpr int kValleySteps = 16;

double distance(const KdTree& tree, Row a, Row b) {
  double length = 0;
  for (std::size_t j = 0; j < tree.dim(); ++j) length = std::hypot(length, tree.axis(j)[a] - tree.axis(j)[b]);
  return length;
}

}  // namespace

Counts::Counts(const Sites& sites, const KernelSums& sums, std::span<const double> counts)
    : unit_weight_(sites.unit_weight()) {
  const KdTree& tree = sums.tree();
  Buffer<Row> position_of(tree.size());
  for_each_index(tree.size(), [&](std::size_t i) { position_of[tree.rows()[i]] = i; });
  std::vector<std::pair<double, Row>> sample;
  for (const Row site : sites.sample(kSampleSize)) {
    const Row position = position_of[sites.row(site)];
    double count = counts[position] - sites.weight(site);
    for (const auto [row, excess] : sites.atoms()) {
      if (row != sites.row(site)) count -= excess * sums.kernel()(distance(tree, position, position_of[row]));
    }
    sample.emplace_back(std::max(count, 0.0), site);
  }
  std::ranges::stable_sort(sample, {}, &std::pair<double, Row>::first);
  for (const auto& [count, site] : sample) {
    values_.push_back(count / unit_weight_);
    sites_.push_back(site);
    positions_.push_back(position_of[sites.row(site)]);
  }
}

std::size_t Counts::below(double count) const {
  return std::ranges::lower_bound(values_, count) - values_.begin();
}

double Counts::features(double clutter) const {
  // Clutter may outnumber the features many times, so its own scatter gets no vote.
  const double least = clutter + std::sqrt(clutter);
  std::vector<double> votes(values_.size());
  std::ranges::transform(values_, votes.begin(),
                         [&](double count) { return count > least ? std::pow(1 - clutter / count, 2) : 0; });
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
