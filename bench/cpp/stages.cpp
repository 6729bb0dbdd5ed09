#include "stages.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "rkpd/rkpd.hpp"

namespace rkpd::bench {
namespace {

// A noisy circle or sphere of radius 2, with two clutter points in [-4, 4]^d for every five on it.
struct Cloud {
  std::size_t dim;
  std::vector<double> coordinates;

  explicit Cloud(const Input& input) : dim(input.dim) {
    std::mt19937_64 random(input.size);
    std::normal_distribution<double> normal;
    std::uniform_real_distribution<double> uniform(-4, 4);
    std::vector<double> point(dim);
    for (std::size_t row = 0; row < input.size; ++row) {
      double squared = 0;
      for (double& x : point) {
        x = normal(random);
        squared += x * x;
      }
      const double scale = (2 + 0.1 * normal(random)) / std::sqrt(squared);
      for (const double x : point) coordinates.push_back(row % 7 < 2 ? uniform(random) : x * scale);
    }
  }

  Points points() const { return {coordinates, dim}; }
};

Grid grid_for(const Density& density, std::size_t dim) {
  const double step = density.bandwidth() / 2;
  return {std::vector(dim, -4.0), std::vector(dim, step),
          std::vector(dim, static_cast<std::int64_t>(8 / step) + 1)};
}

double longest(const Diagram& diagram) { return diagram[0].front().persistence(); }
double highest(const std::vector<double>& values) { return *std::max_element(values.begin(), values.end()); }

// One bar for every hundred points, as a density's diagram might have.
Diagram random_diagram(const Input& input, std::size_t seed) {
  std::mt19937_64 random(input.size + seed);
  std::exponential_distribution<double> exponential;
  std::vector<Pair> pairs(input.size / 100 + 1);
  for (Pair& pair : pairs) {
    pair.low = exponential(random);
    pair.high = pair.low + exponential(random) / 4;
  }
  return {{pairs}, true};
}

// A stage that starts from the cloud.
Stage from_cloud(std::string_view name, double (*work)(Points, const Execution&)) {
  return {name, [work](const Input& in) -> Work {
            return [=, cloud = Cloud(in)] { return work(cloud.points(), in.execution); };
          }};
}

// A stage that starts from the default fit.
Stage from_fit(std::string_view name, double (*work)(const Density&, const Input&)) {
  return {name, [work](const Input& in) -> Work {
            return [=, fit = robust_kde(Cloud(in).points(), {}, in.execution)] { return work(fit, in); };
          }};
}

Stage from_diagrams(std::string_view name, double (*work)(const Diagram&, const Diagram&, const Execution&)) {
  return {name, [work](const Input& in) -> Work {
            return [=, a = random_diagram(in, 0), b = random_diagram(in, 1)] {
              return work(a, b, in.execution);
            };
          }};
}

double refit(const Density& fit, const Input& in, const Loss& loss) {
  return robust_kde(fit.points(), {.bandwidth = fit.bandwidth(), .loss = loss}, in.execution)
      .rejected_share();
}

double top_cycle(const Density& fit, const Input& in) {
  const Diagram found = fit.diagram({}, in.execution);
  const std::size_t dim = in.dim - 1;
  return found[dim].empty() ? 0 : static_cast<double>(cycle(found, dim, 0, in.execution).faces.size());
}

double largest_cluster(const Density& fit, const Input& in) {
  return static_cast<double>(std::ranges::count(labels(fit.diagram({}, in.execution), 1, in.execution), 0));
}

Work noise_persistence(const Input& in) {
  const std::vector shape(in.dim, static_cast<std::int64_t>(std::ceil(std::pow(in.size, 1.0 / in.dim))));
  std::vector<double> values(static_cast<std::size_t>(std::pow(shape[0], in.dim)));
  std::mt19937_64 random(in.size);
  for (double& value : values) value = std::generate_canonical<double, 53>(random);
  return [=] { return static_cast<double>(cubical_diagram(values, shape, {}, in.execution)[0].size()); };
}

}  // namespace

std::vector<Stage> stages() {
  using Run = const Execution&;
  return {
      from_cloud("whole job", [](Points x, Run run) { return longest(diagram(x, {}, {}, run)); }),
      from_cloud("sigma(5)", [](Points x, Run run) { return knn_bandwidth(x, 5, run); }),
      from_cloud("default bandwidth", [](Points x, Run run) { return kde(x, {}, run).bandwidth(); }),
      from_fit("kernel sums",
               [](const Density& f, const Input& in) { return highest(f(f.points(), in.execution)); }),
      from_fit("default weights", [](const Density& f, const Input& in) { return refit(f, in, Hampel{}); }),
      from_fit("recipe weights",
               [](const Density& f, const Input& in) {
                 return refit(f, in, Hampel{.quantiles = {{0.5, 0.9, 0.95}}});
               }),
      from_fit("grid", [](const Density& f,
                          const Input& in) { return highest(f.on_grid(grid_for(f, in.dim), in.execution)); }),
      from_fit("automatic grid and persistence",
               [](const Density& f, const Input& in) { return longest(f.diagram({}, in.execution)); }),
      {"persistence of noise", noise_persistence},
      from_cloud(
          "whole job, Matern 3/2",
          [](Points x, Run run) { return longest(diagram(x, {.kernel = Kernel::matern32}, {}, run)); }),
      from_fit("confidence band",
               [](const Density& f, const Input& in) {
                 return f.confidence_band({.seed = 0}, in.execution).threshold(0, 1);
               }),
      from_fit("diagram and cycle", top_cycle),
      from_fit("diagram and labels", largest_cluster),
      from_fit("persistence influence",
               [](const Density& f, const Input& in) {
                 const Points first{f.points().coordinates.first(in.dim), in.dim};
                 return persistence_influence(f, first, {}, in.execution).front();
               }),
      from_cloud("distance to measure at the points",
                 [](Points x, Run run) { return highest(dtm(x, {}, run)(x, run)); }),
      from_cloud("distance to measure",
                 [](Points x, Run run) { return dtm(x, {}, run).diagram({}, run)[0][0].low; }),
      from_diagrams("bottleneck",
                    [](const Diagram& a, const Diagram& b, Run run) { return bottleneck(a, b, {}, run); }),
      from_diagrams("wasserstein", [](const Diagram& a, const Diagram& b,
                                      Run run) { return wasserstein(a, b, {.tol = 0.01}, run); }),
      from_diagrams("images", [](const Diagram& a, const Diagram& b,
                                 Run run) { return highest(persistence_images({a, b}, 0, {}, run).values); }),
  };
}

}  // namespace rkpd::bench
