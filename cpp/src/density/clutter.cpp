#include "density/clutter.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <vector>

#include "density/survey.hpp"

namespace rkpd {
namespace {

// Counts here are in the sites' masses and leave out a site's own. The constants were chosen on scenes like
// those of bench/recovery.py, with other seeds. docs/defaults.md gives the reasons at length.
constexpr std::size_t kSampleSize = 4096;
// A site with a smaller count has no neighbour within three bandwidths.
constexpr double kAlone = 0.01;
// The tails of Gaussian blobs leave at most this share of their hull bare; even clutter leaves more.
constexpr double kLeastBareShare = 0.3;
// The densest share of the sites outlines the features, even under twice their number of clutter points.
constexpr double kDenseShare = 0.3;
constexpr double kDenseTrim = 0.02;

// 0 at `from`, 1 at `to`, and level beyond them.
double rise(double x, double from, double to) { return std::clamp((x - from) / (to - from), 0.0, 1.0); }

// The kernel counts of a sample of the sites.
class Counts {
 public:
  Counts(const Sites& sites, const KdTree& tree, std::span<const double> counts) {
    Buffer<double> by_row(counts.size());
    to_input_order(tree, counts, by_row);
    for (const Row site : sites.sample(kSampleSize)) {
      const double others = std::max(by_row[sites.row(site)] - sites.weight(site), 0.0);
      entries_.push_back({others / sites.unit_weight(), site});
    }
    std::ranges::stable_sort(entries_, {}, &Entry::count);
  }

  std::vector<Row> densest(double share) const {
    std::vector<Row> sites;
    for (auto i = static_cast<std::size_t>((1 - share) * entries_.size()); i < entries_.size(); ++i) {
      sites.push_back(entries_[i].site);
    }
    return sites;
  }

  // The counts on typical and on faint parts of the features.
  double typical(double clutter) const { return feature_quantile(clutter, 0.3); }
  double faint(double clutter) const { return feature_quantile(clutter, 0.05); }

  // How common the rarest count between the clutter and the features is, beside the clutter's own.
  // It is small if the clutter is a population apart, and 1 or more if it is the low end of a slope.
  double valley(double clutter) const {
    constexpr int kSteps = 16;
    const double width = 0.8 * std::sqrt(clutter) + 0.1 * clutter;  // Poisson noise and the rate's error.
    const auto near = [&](double count) -> double {
      return std::ranges::upper_bound(entries_, count + width, {}, &Entry::count) -
             std::ranges::lower_bound(entries_, count - width, {}, &Entry::count);
    };
    const double first = clutter + 2 * width, last = typical(clutter);
    if (last < first) return std::numeric_limits<double>::infinity();
    double rarest = near(last);
    for (int step = 0; step < kSteps; ++step)
      rarest = std::min(rarest, near(std::lerp(first, last, 1.0 * step / kSteps)));
    return (rarest + 2) / std::max(near(clutter), 1.0);  // A few sites make no population.
  }

 private:
  struct Entry {
    double count;
    Row site;
  };

  // Each site is weighted by how far it stands above the clutter.
  double feature_quantile(double clutter, double share) const {
    const auto weight = [&](double count) { return count > clutter ? std::pow(1 - clutter / count, 2) : 0; };
    double remaining = 0;
    for (const Entry& entry : entries_) remaining += share * weight(entry.count);
    for (const Entry& entry : entries_) {
      if ((remaining -= weight(entry.count)) < 0) return entry.count;
    }
    return 0;
  }

  std::vector<Entry> entries_;
};

// The count that clutter gives a point. It shrinks to 0 with the evidence that there is any clutter.
double clutter_count(const Survey& survey, const Counts& counts, double bandwidth) {
  const double overall = survey.background.under_gaussian(bandwidth);
  // The more of the hull is bare, the less of a valley it takes.
  const double highest_valley = 0.7 + 1.8 * rise(survey.background.bare_share(), kLeastBareShare, 0.45);
  if (survey.background.bare_share() > kLeastBareShare && counts.typical(overall) > 1.5 * overall &&
      counts.valley(overall) < highest_valley) {
    return overall;
  }
  // Clutter that is sparse or uneven still shows between the features, where it matters.
  const double inner =
      Background(survey.sites, counts.densest(kDenseShare), kDenseTrim).under_gaussian(bandwidth);
  return counts.typical(inner) > 2.3 * inner ? inner * rise(counts.valley(inner), 0.75, 0.6) : 0;
}

}  // namespace

CountRamp fit_clutter(const Survey& survey, const KernelSums& sums, std::span<const double> counts) {
  const Counts sample(survey.sites, sums.tree(), counts);
  // That of the Gaussian with the kernel's volume.
  const std::size_t dim = survey.background.dim();
  const double bandwidth = std::exp(sums.kernel().log_volume(dim) / dim) / std::sqrt(2 * std::numbers::pi);
  const double clutter = clutter_count(survey, sample, bandwidth / survey.sites.scale());
  const double typical = sample.typical(clutter), unit = survey.sites.unit_weight();
  // The square root of the count, but less where a clutter point has hardly ever a neighbour.
  const double noise = clutter / std::sqrt(clutter + 0.15);

  const double needed = std::max(1.2 * clutter + 1.5 * noise, kAlone);
  const double harmless = std::min(4 * clutter + 1.5 * noise, sample.faint(clutter) / 2);
  // A feature's edge has half its count, and its thin spots lie some standard deviations down.
  const double bearable = std::min(0.43 * typical + noise, typical - 1.5 * std::sqrt(typical));
  if (bearable <= 0) return kKeepAll;

  const double high = 1 + std::min(std::max(needed, harmless), bearable);
  return {unit * (high - 0.5 - 2.6 * noise), unit * high};
}

}  // namespace rkpd
