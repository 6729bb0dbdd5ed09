#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <random>

#include "rkpd/density.hpp"

using namespace rkpd;

namespace {

// Half in a tight clump and half in a wide halo, with one far outlier, so that sums use both regimes.
std::vector<double> clump_in_halo(std::size_t size, std::size_t dim) {
  std::mt19937_64 random(size + dim);
  std::normal_distribution<double> normal;
  std::vector<double> coordinates(size * dim);
  for (std::size_t i = 0; i < size * dim; ++i)
    coordinates[i] = normal(random) * (i < size * dim / 2 ? 0.05 : 2);
  coordinates.back() = 1e9;
  return coordinates;
}

std::vector<double> ring_in_clutter(std::size_t size) {
  std::mt19937_64 random(size);
  std::uniform_real_distribution<double> uniform(-4, 4);
  std::vector<double> coordinates;
  for (std::size_t i = 0; i < size; ++i) {
    const double angle = uniform(random) * std::numbers::pi, radius = 2 + uniform(random) / 20;
    coordinates.push_back(i % 4 == 0 ? uniform(random) : radius * std::cos(angle));
    coordinates.push_back(i % 4 == 0 ? uniform(random) : radius * std::sin(angle));
  }
  return coordinates;
}

// The sum for the unit kernel.
double plain_sum(const Density& density, const double* place) {
  const Points points = density.points();
  double total = 0;
  for (std::size_t row = 0; row < points.size(); ++row) {
    double squared = 0;
    for (std::size_t axis = 0; axis < points.dim; ++axis)
      squared += std::pow((points[row][axis] - place[axis]) / density.bandwidth(), 2);
    const double r = std::sqrt(3 * squared);
    total += density.weights()[row] *
             (density.fit().kernel == Kernel::gaussian ? std::exp(-squared / 2) : (1 + r) * std::exp(-r));
  }
  return total;
}

}  // namespace

TEST_CASE("Gaussian sums at points and on grids are within tol of the plain sum") {
  for (const std::size_t dim : {1, 2, 3, 4, 7}) {
    for (const double tol : {1e-6, 1e-10}) {
      CAPTURE(dim);
      CAPTURE(tol);
      const std::vector<double> cloud = clump_in_halo(dim == 3 ? 4000 : 1500, dim);
      const Points points{cloud, dim};
      const Density density = kde(points, {.bandwidth = 0.3, .tol = tol}, {.threads = 3});
      const double height = std::pow(2 * std::numbers::pi * 0.09, -0.5 * dim);
      const std::vector<double> values = density(points, {.threads = 3});
      const double allowed = tol * *std::max_element(values.begin(), values.end());
      for (std::size_t row = 0; row < points.size(); row += 101)
        CHECK(std::abs(values[row] - height * plain_sum(density, points[row])) <= allowed);
      CHECK(std::abs(std::exp(density.log_density(points)[0]) - values[0]) <= allowed);
      if (dim > kMaxGridDim) continue;

      const std::int64_t side = dim <= 2 ? 70 : dim == 3 ? 19 : 9;
      const Grid grid(std::vector(dim, -0.9), std::vector(dim, 0.13), std::vector(dim, side));
      const std::vector<double> nodes = density.on_grid(grid, {.threads = 3});
      for (std::int64_t i = 0; i < side; ++i) {
        const std::vector<double> place(dim, -0.9 + 0.13 * i);
        CHECK(std::abs(nodes[i * (nodes.size() - 1) / (side - 1)] -
                       height * plain_sum(density, place.data())) <= allowed);
      }
    }
  }
}

TEST_CASE("Matern sums are in proportion to the plain sum, whether few or many") {
  for (const std::size_t size : {200, 8000}) {
    const std::vector<double> cloud = clump_in_halo(size, 1);
    const Density density = kde({cloud, 1}, {.bandwidth = 0.5, .kernel = Kernel::matern32});
    const std::vector<double> values = density({cloud, 1}, {.threads = 2});
    for (std::size_t row = 0; row < size; row += size / 20) {
      CHECK(std::abs(values[row] - std::numbers::sqrt3 / 2 * plain_sum(density, &cloud[row])) < 1e-6);
    }
    const std::vector<double> nodes = density.on_grid(Grid({-3}, {0.02}, {300}), {.threads = 2});
    for (std::size_t i = 0; i < nodes.size(); i += 10) {
      const double place = -3 + 0.02 * i;
      CHECK(std::abs(nodes[i] - std::numbers::sqrt3 / 2 * plain_sum(density, &place)) < 1e-6);
    }
  }
}

TEST_CASE("the fitted weights are a fixed point of KIRWLS at any thread count") {
  const std::vector<double> cloud = ring_in_clutter(20'000);
  const Points points{cloud, 2};
  for (const Hampel& loss : {Hampel{}, Hampel{.quantiles = {{0.5, 0.9, 0.95}}}}) {
    const Density density =
        robust_kde(points, {.bandwidth = 0.15, .loss = loss, .tol = 1e-9}, {.threads = 1});
    CHECK(density.converged());
    CHECK(density.rejected_share() > 0.1);
    CHECK(robust_kde(points, {.bandwidth = 0.15, .loss = loss, .tol = 1e-9}, {.threads = 3}).fit().weights ==
          density.fit().weights);
    if (!loss.quantiles)
      CHECK(robust_kde(points, {.bandwidth = 0.15, .loss = density.loss(), .tol = 1e-9}).fit().weights ==
            density.fit().weights);
    const std::vector<double> next = density.inlyingness(points);
    const double heaviest = *std::max_element(density.weights().begin(), density.weights().end());
    double move = 0;
    for (std::size_t row = 0; row < points.size(); ++row)
      move = std::max(move, std::abs(next[row] - density.weights()[row] / heaviest));
    CHECK(move < 1e-6);
  }
}

TEST_CASE("a ring in clutter has one loop, as a density and as a kernel distance") {
  std::vector<double> cloud = ring_in_clutter(2000);
  cloud.back() = -1e30;
  const Points points{cloud, 2};
  for (const Diagram& result :
       {diagram(points, {}, {}, {.threads = 2}), kernel_distance(points, {.loss = Cauchy{}}).diagram(),
        diagram(points, {.kernel = Kernel::matern52})}) {
    REQUIRE(!result[1].empty());
    CHECK(std::count_if(result[1].begin(), result[1].end(),
                        [&](Pair bar) { return 4 * bar.persistence() > result[1][0].persistence(); }) == 1);
  }
}

TEST_CASE("a fit warns if only repeats and rows without weight lie near each point") {
  const std::vector<double> line{0, 5, 0, 5, 9, 9.1}, weights{1, 1, 1, 1, 1, 0};
  CHECK(kde({line, 1}, {.bandwidth = 0.1}).fit().warnings.empty());
  CHECK(kde({line, 1}, {.bandwidth = 0.1, .sample_weight = weights}).fit().warnings.size() == 1);
}

TEST_CASE("densities refuse bad input") {
  constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
  const std::vector<double> good{0, 0, 1, 0, 0, 1}, holed{0, 0, 1, kNan, 0, 1}, zeros(3), negative{1, -1, 1};
  const Points points{good, 2};
  using Refusal = std::invalid_argument;
  CHECK_THROWS_WITH_AS(robust_kde({holed, 2}), doctest::Contains("first in row 1"), Refusal);
  for (const Points& bad : {Points{{}, 2}, Points{good, 4}, Points{good, 0}})
    CHECK_THROWS_AS(robust_kde(bad), Refusal);
  for (const DensityOptions& options : std::vector<DensityOptions>{{.bandwidth = 0},
                                                                   {.bandwidth = kNan},
                                                                   {.loss = Huber{-1}},
                                                                   {.loss = Charbonnier{3}},
                                                                   {.loss = Hampel{.knots = {{3, 2, 1}}}},
                                                                   {.sample_weight = zeros},
                                                                   {.sample_weight = negative},
                                                                   {.sample_weight = good},
                                                                   {.tol = 0},
                                                                   {.max_iter = 0}}) {
    CHECK_THROWS_AS(robust_kde(points, options), Refusal);
  }
  CHECK_THROWS_AS(kde(points, {.loss = Cauchy{}}), Refusal);
  CHECK_THROWS_AS(diagram({good, 6}), Refusal);
  CHECK_THROWS_AS(Density(points, {}), Refusal);
  const DensityFit sound = kde(points, {.bandwidth = 1}).fit();
  CHECK_NOTHROW(Density(points, sound));
  std::vector<DensityFit> broken(3, sound);
  broken[0].weights[0] += 1;
  broken[1].sample_weight.assign(points.size(), -1);
  broken[2].squared_norm = std::numeric_limits<double>::quiet_NaN();
  for (const DensityFit& fit : broken) CHECK_THROWS_AS(Density(points, fit), Refusal);
  CHECK_THROWS_AS(kde(points)({good, 3}), Refusal);
  CHECK_THROWS_AS(kde(points).on_grid(Grid({0}, {1}, {5})), Refusal);
  CHECK_THROWS_AS(Grid({0, 0}, {1, 1}, {std::int64_t{1} << 32, std::int64_t{1} << 32}), Refusal);

  std::stop_source stopped;
  stopped.request_stop();
  CHECK_THROWS_AS(robust_kde(points, {}, {.stop = stopped.get_token()}), Cancelled);
}
