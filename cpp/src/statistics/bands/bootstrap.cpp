#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>
#include <random>

#include "density/dtm/dtm.hpp"
#include "rkpd/distances.hpp"
#include "statistics/bands/bands.hpp"
#include "statistics/bands/level_errors.hpp"
#include "statistics/bands/resampler.hpp"
#include "support/arrays.hpp"
#include "topology/persistence.hpp"

namespace rkpd {
namespace {

using Edges = std::vector<ConfidenceBand::Edge>;
/// A row of errors for each resample.
using Errors = std::vector<std::vector<double>>;

constexpr int kMaxResamples = 100'000;

std::size_t resample_count(const BandOptions& options) {
  const double fewest = std::ceil(1 / options.alpha - 1 - 1e-9);
  require(fewest <= kMaxResamples, "alpha is ", options.alpha, ", which needs over ", kMaxResamples,
          " resamples; a bootstrap needs an alpha of at least ", 1.0 / kMaxResamples);
  if (!options.resamples)
    return static_cast<std::size_t>(std::clamp<double>(5 / options.alpha, 100, kMaxResamples));
  require(*options.resamples >= std::max(fewest, 1.0) && *options.resamples <= kMaxResamples, "resamples is ",
          *options.resamples, "; at alpha = ", options.alpha, " it must be from ", std::max(fewest, 1.0),
          " to ", kMaxResamples);
  return *options.resamples;
}

std::unique_ptr<Resampler> make_resampler(const Filter& filter, const std::optional<Grid>& grid) {
  return filter.density() ? density_resampler(*filter.density(), grid)
                          : dtm_resampler(dynamic_cast<const DtmFilter&>(filter), grid);
}

class Bootstrap {
 public:
  Bootstrap(const Filter& filter, const BandOptions& options)
      : alpha_(options.alpha),
        count_(resample_count(options)),
        seed_(options.seed ? *options.seed : std::random_device()()),
        resampler_(make_resampler(filter, options.grid)),
        field_(resampler_->field(resampler_->clumps().mass())),
        peak_(largest(field_.values)) {
    require(peak_ > 0 || !field_.is_density || options.grid,
            "the loss's knots reject every point once the cloud is perturbed; raise them, or use Hampel() to "
            "fit them");
    // Each thread holds a resample, and may hold its persistence.
    require_memory(20.0 * field_.values.size() * std::min(worker_count(), count_), "the bootstrap",
                   "use fewer threads or a coarser grid");
  }

  std::size_t count() const { return count_; }
  /// The field that stands for the truth.
  const Field& field() const { return field_; }
  const Resampler& resampler() const { return *resampler_; }

  /// Noise and the grid lengthen a bar independently.
  double with_staircase(double length, double level) const {
    return std::hypot(length, resampler_->staircase(level, peak_));
  }

  /// The edge for diagrams that noise moves by at most `error`.
  ConfidenceBand::Edge straight_edge(double error) const {
    const double worst_level =
        field_.is_density ? peak_ : *std::min_element(field_.values.begin(), field_.values.end());
    return {{0, with_staircase(2 * error, worst_level)}};
  }

  /// measure(field) for each resample.
  template <class Measure>
  Errors run(const Measure& measure) const {
    Errors errors(count_);
    std::atomic<std::size_t> done = 0;
    parallel_tasks(count_, [&](std::size_t index) {
      errors[index] = measure(resampler_->field(resampler_->clumps().resample(seed_, index)));
      stage_.advance(static_cast<double>(++done) / static_cast<double>(count_));
    });
    return errors;
  }

  /// The value that one more resample would exceed with a chance of at most alpha.
  double quantile(const Errors& errors, std::size_t column) const {
    checkpoint();
    std::vector<double> values;
    for (const std::vector<double>& row : errors) values.push_back(row[column]);
    const auto rank = std::clamp<std::ptrdiff_t>(std::llround(std::ceil((1 - alpha_) * (count_ + 1) - 1e-9)),
                                                 1, std::ssize(values));
    std::nth_element(values.begin(), values.begin() + rank - 1, values.end());
    return values[rank - 1];
  }

 private:
  Stage stage_{"resampling"};
  double alpha_;
  std::size_t count_;
  std::uint64_t seed_;
  std::unique_ptr<Resampler> resampler_;
  Field field_;
  double peak_;
};

Edges sup_edges(const Bootstrap& bootstrap) {
  const Buffer<double>& values = bootstrap.field().values;
  const Errors errors = bootstrap.run([&](const Field& resample) {
    double most = 0;
    for (std::size_t i = 0; i < values.size(); ++i)
      most = std::max(most, std::abs(resample.values[i] - values[i]));
    return std::vector{most};
  });
  return {bootstrap.straight_edge(bootstrap.quantile(errors, 0))};
}

Edges bottleneck_edges(const Bootstrap& bootstrap) {
  const Diagram diagram = field_diagram(bootstrap.field());
  const Errors errors = bootstrap.run([&](const Field& resample) {
    const Diagram other = field_diagram(resample);
    std::vector<double> distances(diagram.dims());
    for (std::size_t dim = 0; dim < diagram.dims(); ++dim) distances[dim] = bottleneck(diagram, other, dim);
    return distances;
  });
  Edges edges;
  for (std::size_t dim = 0; dim < diagram.dims(); ++dim)
    edges.push_back(bootstrap.straight_edge(bootstrap.quantile(errors, dim)));
  return edges;
}

// For a density, a small share of one point's bump, or what is stored as 0. For a DTM, its least value, as
// far as ratios to it stay finite.
double lowest_level(const Field& field, std::size_t points) {
  if (field.is_density) return std::max(0.02 / static_cast<double>(points), field.error);
  double least = largest(field.values);
  const double deepest = std::max(least * 1e-305, std::numeric_limits<double>::min());
  for (const double value : field.values) least = value > 0 ? std::min(least, value) : least;
  return std::max(least, deepest);
}

// No resample puts points where none were seen, yet with a chance of alpha a place that expects -log(alpha)
// of them is empty. Below this density, which they would give, a bar may be no more than the kernels' tails.
double unseen_density(const Filter& filter, double alpha) {
  if (!filter.density()) return 0;
  const double one_draw = copies_of_each_row(filter.points()) / effective_rows(filter.weights());
  // The mean of a Gaussian kernel over the points that it weighs.
  return -std::log(alpha) * one_draw * std::exp2(-0.5 * static_cast<double>(filter.points().dim));
}

Edges stabilized_edges(const Bootstrap& bootstrap, std::size_t points, double least_high) {
  const double floor =
      std::max(lowest_level(bootstrap.field(), points), bootstrap.resampler().rounding_level());
  const LevelErrors ladder(bootstrap.field(), floor, bootstrap.resampler().jumps());
  require_memory(8.0 * LevelErrors::kKinds * ladder.size() * bootstrap.count(), "the bootstrap",
                 "use fewer resamples");
  const Errors errors = bootstrap.run([&](const Field& resample) { return ladder.gaps(resample); });
  Edges edges(LevelErrors::kKinds);
  for (std::size_t kind = 0; kind < edges.size(); ++kind) {
    double high = least_high;
    for (std::size_t rung = 0; rung < ladder.size(); ++rung) {
      const double low = ladder.level(rung), gap = bootstrap.quantile(errors, kind * ladder.size() + rung);
      high = std::max(high, low + bootstrap.with_staircase(gap, low));
      // The lowest level stands for all below it.
      if (rung == 0) edges[kind].push_back({0, high});
      edges[kind].push_back({low, high});
    }
  }
  return edges;
}

}  // namespace

Edges bootstrap_edges(const Filter& filter, const BandOptions& options) {
  const Bootstrap bootstrap(filter, options);
  if (options.method == BandMethod::sup) return sup_edges(bootstrap);
  if (options.method == BandMethod::bottleneck) return bottleneck_edges(bootstrap);
  return stabilized_edges(bootstrap, filter.points().size(), unseen_density(filter, options.alpha));
}

}  // namespace rkpd
