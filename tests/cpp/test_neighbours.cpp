#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <stdexcept>
#include <vector>

#include "density/dtm/dtm.hpp"
#include "rkpd/bandwidth.hpp"
#include "rkpd/dtm.hpp"
#include "support/median.hpp"
#include "support/parallel.hpp"

namespace rkpd {
namespace {

std::vector<double> normal_values(std::size_t count, double scale = 1) {
  std::mt19937_64 random(count);
  std::normal_distribution<double> normal(0, scale);
  std::vector<double> values(count);
  for (double& value : values) value = normal(random);
  return values;
}

// Each point appears as many times as its weight.
std::vector<double> sorted_distances(Points points, const double* query,
                                     std::span<const double> weights = {}) {
  std::vector<double> distances;
  for (std::size_t row = 0; row < points.size(); ++row) {
    double distance = 0;
    for (std::size_t j = 0; j < points.dim; ++j) distance = std::hypot(distance, points[row][j] - query[j]);
    distances.insert(distances.end(), weights.empty() ? 1 : static_cast<std::size_t>(weights[row]), distance);
  }
  std::sort(distances.begin(), distances.end());
  return distances;
}

double direct_dtm(const std::vector<double>& distances, double mass) {
  const double k = mass * distances.size();
  double value = 0;
  for (std::size_t i = 0; i < k; ++i)
    value = std::hypot(value, distances[i] * std::sqrt(std::min(k - i, 1.0) / k));
  return value;
}

bool close(double found, double expected) { return std::abs(found - expected) <= 1e-12 * expected; }

TEST_CASE("k-th distances match all pairs, by both searches and at any scale") {
  const ExecutionScope scope({.threads = 2});
  for (const std::size_t dim : {1, 2, 3, 6}) {
    for (const double scale : {1e-160, 1.0, 1e160}) {
      std::vector<double> values = normal_values(600 * dim, scale);
      std::fill_n(values.begin(), 60 * dim, scale);
      values.back() = 1e300;
      const Points points{values, dim};
      const Neighbours neighbours(points);
      for (const std::size_t k : {1, 7, 450, 599}) {
        const Buffer<double> own = neighbours.kth_distances(k), queried = neighbours.kth_distances(points, k);
        bool agree = true;
        for (std::size_t row = 14; row < points.size(); row += 45) {
          const std::vector<double> expected = sorted_distances(points, points[row]);
          agree &= close(own[row], expected[k]) && close(queried[row], expected[k - 1]);
        }
        CHECK(agree);
      }
    }
  }
}

TEST_CASE("the median is exact, with and without its sample") {
  const ExecutionScope scope({.threads = 2});
  for (const std::size_t count : {1, 2, 101, 100'000, 100'001}) {
    std::vector<double> values = normal_values(count);
    const double found = median(values);
    std::sort(values.begin(), values.end());
    CHECK(found == std::midpoint(values[(count - 1) / 2], values[count / 2]));
  }
}

TEST_CASE("knn_bandwidth gives sigma(k) or says why not") {
  const std::vector<double> values{0, 1, 3, 7}, repeats(10, 1.0);
  CHECK(knn_bandwidth({values, 1}, 1) == 1.5);
  CHECK(knn_bandwidth({values, 1}, 3) == 6.5);
  CHECK_THROWS_AS(knn_bandwidth({values, 1}, 4), std::invalid_argument);
  CHECK_THROWS_AS(knn_bandwidth({repeats, 1}, 2), std::invalid_argument);
}

TEST_CASE("the DTM matches its formula on a grid") {
  const std::vector<double> values = normal_values(800);
  const Points points{values, 2};
  std::vector<double> counts(points.size());
  for (std::size_t row = 0; row < counts.size(); ++row) counts[row] = row % 3;
  const Grid grid({-4, -1}, {0.1, 0.05}, {67, 45});
  for (const std::span<const double> weights : {std::span<const double>{}, std::span<const double>(counts)}) {
    for (const double mass : {0.001, 0.0137, 0.4321, 1.0}) {
      const Dtm function = dtm(points, {.mass = mass, .sample_weight = weights});
      const std::vector<double> found = function.on_grid(grid, {.threads = 2});
      bool agree = function.mass() == mass;
      for (std::size_t node = 0; node < found.size(); node += 29) {
        const std::size_t row = node / 45, column = node % 45;
        const double query[] = {-4 + 0.1 * row, -1 + 0.05 * column};
        agree &= close(found[node], direct_dtm(sorted_distances(points, query, weights), mass));
      }
      CHECK(agree);
    }
  }
  CHECK_THROWS_AS(dtm(points, {.mass = 0}), std::invalid_argument);
}

TEST_CASE("large balls match the formula, alone and in shared shells") {
  std::vector<double> counts(6000);
  for (std::size_t row = 0; row < counts.size(); ++row) counts[row] = row % 3;
  for (const std::size_t dim : {2, 3, 5}) {
    std::vector<double> values = normal_values(counts.size() * dim);
    std::fill(values.end() - 500 * dim, values.end(), 0.5);
    const Points points{values, dim};
    const std::span<const double> weights = dim == 3 ? counts : std::span<const double>{};
    const Dtm function = dtm(points, {.mass = 0.25, .sample_weight = weights});
    const std::vector<double> alone = function({std::span(values).first(4 * dim), dim}),
                              shared = function({std::span(values).first(600 * dim), dim}, {.threads = 2});
    for (std::size_t row = 0; row < alone.size(); ++row) {
      const double expected = direct_dtm(sorted_distances(points, points[row], weights), 0.25);
      CHECK(close(alone[row], expected));
      CHECK(close(shared[row], expected));
    }
  }
}

TEST_CASE("the default mass falls among many small rings") {
  std::vector<double> values;
  for (int i = 0; i < 3000; ++i) values.insert(values.end(), {5.0 * (i % 20) + std::cos(i), std::sin(i)});
  CHECK(dtm({values, 2}, {}, {.threads = 2}).mass() < 0.025);
  CHECK(dtm({normal_values(2000), 2}).mass() == 0.05);
}

TEST_CASE("a reweighted DTM equals a fresh fit") {
  const ExecutionScope scope({.threads = 2});
  const std::vector<double> values = normal_values(600);
  std::vector<double> weights = normal_values(300);
  for (double& weight : weights) weight = std::max(weight, 0.0);
  const DtmFilter plain({values, 2}, {}, 0.1), fresh({values, 2}, weights, 0.1);
  const DtmGrid grid = plain.automatic_grid();
  CHECK(plain.with_weights(weights).field_on(grid).values == fresh.field_on(grid).values);
  CHECK(fresh.with_weights({}).field_on(grid).values == plain.field_on(grid).values);
}

TEST_CASE("the DTM's automatic grid stays small, whatever the gaps") {
  const ExecutionScope scope({});
  std::vector<double> values = normal_values(3000);
  for (std::size_t far = 0; far < 200; ++far) {
    values[far] = std::ldexp(far % 2 == 0 ? 1 : -1, static_cast<int>(5 * far));
    if (far % 66 != 0) continue;
    for (const std::vector<double>& axis : DtmFilter({values, 3}, {}, 0.05).automatic_grid().axes) {
      CHECK(axis.size() <= 128 + 1.5 * 48 + 2);
      CHECK(std::adjacent_find(axis.begin(), axis.end(), std::greater_equal<>()) == axis.end());
    }
  }
}

}  // namespace
}  // namespace rkpd
