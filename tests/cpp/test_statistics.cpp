#include <doctest/doctest.h>

#include <cmath>
#include <numbers>
#include <numeric>
#include <random>
#include <vector>

#include "rkpd/bandwidth_selection.hpp"
#include "rkpd/density.hpp"
#include "rkpd/dtm.hpp"
#include "rkpd/influence.hpp"
#include "statistics/bands/clumps.hpp"

namespace rkpd {
namespace {

std::vector<double> ring_in_clutter() {
  std::mt19937_64 random(1);
  std::uniform_real_distribution<double> uniform(-1, 1);
  std::vector<double> coordinates;
  for (int i = 0; i < 1500; ++i) {
    const double angle = std::numbers::pi * uniform(random), radius = 2 + 0.2 * uniform(random);
    coordinates.insert(coordinates.end(), {radius * std::cos(angle), radius * std::sin(angle)});
  }
  for (int i = 0; i < 200; ++i) coordinates.push_back(3.5 * uniform(random));
  return coordinates;
}

std::vector<FilterFunction> filters_of(Points points) {
  return {robust_kde(points, {.bandwidth = 0.3}),
          kernel_distance(points, {.bandwidth = 0.3, .loss = Cauchy{}}), dtm(points, {.mass = 0.05})};
}

TEST_CASE("each bootstrap finds a ring's loop, with one band at any thread count") {
  const std::vector<double> cloud = ring_in_clutter();
  for (const FilterFunction& f : filters_of({cloud, 2})) {
    for (const BandMethod method : {BandMethod::stabilized, BandMethod::sup, BandMethod::bottleneck}) {
      const BandOptions options{.alpha = 0.2, .seed = 7, .method = method, .resamples = 9};
      const ConfidenceBand band = f.confidence_band(options, {.threads = 3});
      CHECK(band.edges() == f.confidence_band(options, {.threads = 1}).edges());
      CHECK(significant(f.diagram(), band)[1].size() == 1);
    }
  }
}

TEST_CASE("a band follows its corners, and refuses what it is not for") {
  const ConfidenceBand band(BandMethod::sup, 0.05, false, {{{0, 1}, {2, 5}}});
  CHECK(band.threshold(-1, 0) == 0);
  CHECK(band.threshold(1, 0) == 3);
  CHECK(band.threshold(4, 3) == 7);
  CHECK(significant(Diagram({{{1, 3}, {1, 3.5}}}, false), band) == Diagram({{{1, 3.5}}}, false));
  CHECK_THROWS_AS(significant(Diagram({{{0, 3}}}, true), band), std::invalid_argument);
  CHECK_THROWS_AS(ConfidenceBand(BandMethod::sup, 0.05, false, {{{2, 5}, {0, 1}}}), std::invalid_argument);
  CHECK_THROWS_AS(ConfidenceBand(BandMethod::sup, 0.05, false, {}), std::invalid_argument);
  const std::vector<double> cloud = ring_in_clutter();
  CHECK_THROWS_AS(robust_kde({cloud, 2}).confidence_band({.method = BandMethod::theorem}),
                  std::invalid_argument);
  CHECK(kde({cloud, 2}).confidence_band({.method = BandMethod::theorem}).threshold(0, 1) > 0);
}

TEST_CASE("a clump's resampled mass has the mean and variance of its rows'") {
  for (const std::size_t rows : {3, 200}) {
    // The second clump keeps a resample from being empty.
    std::vector<double> coordinates(rows + 100, 10.0), mass(rows + 100, 1.0);
    double mean = 0, variance = 0;
    for (std::size_t i = 0; i < rows; ++i) {
      coordinates[i] = 1e-3 * static_cast<double>(i);
      mass[i] = static_cast<double>(1 + i % 3);
      mean += mass[i];
      variance += mass[i] * mass[i];
    }
    const Points points{coordinates, 1};
    const Clumps clumps(points, KdTree(points, 1, 1), mass);
    constexpr std::size_t kDraws = 3000;
    double total = 0, squares = 0;
    for (std::size_t draw = 0; draw < kDraws; ++draw) {
      const double error = clumps.resample(0, draw)[0] - mean;
      total += error;
      squares += error * error;
    }
    CHECK(std::abs(total) < 4 * std::sqrt(variance * kDraws));
    CHECK(squares / kDraws == doctest::Approx(variance).epsilon(0.12));
  }
}

TEST_CASE("the bandwidth that shows the loop is selected") {
  const std::vector<double> cloud = ring_in_clutter();
  const SelectionOptions options{{0.3, 4}, 1, {.alpha = 0.2, .seed = 1, .resamples = 9}};
  CHECK(select_bandwidth(kde({cloud, 2}), options, {.threads = 2}).bandwidth == 0.3);
}

TEST_CASE("a KDE's influence function is the point's kernel less the density") {
  const std::vector<double> cloud = ring_in_clutter(), point{1.9, 0.3};
  const Points points{cloud, 2};
  const Density f = kde(points, {.bandwidth = 0.3});
  const std::vector<double> changes = influence(f, point, points), values = f(points),
                            bump = kde({point, 2}, {.bandwidth = 0.3})(points);
  const double bound = influence_bound(f, {point, 2})[0];
  for (std::size_t i = 0; i < changes.size(); ++i) {
    CHECK(std::abs(changes[i] - (bump[i] - values[i])) < 1e-5);
    CHECK(std::abs(changes[i]) <= bound);
  }
}

TEST_CASE("gross influence is the persistence influence of its point, at any thread count") {
  const std::vector<double> cloud = ring_in_clutter();
  const Grid region({-3, -3}, {0.5, 0.5}, {13, 13});
  for (const FilterFunction& f : filters_of({cloud, 2})) {
    const GrossInfluence gross = gross_influence(f, region, {}, {.threads = 3});
    CHECK(gross.value > 0);
    CHECK(gross.value == gross_influence(f, region, {}, {.threads = 1}).value);
    CHECK(gross.value == doctest::Approx(persistence_influence(f, {gross.point, 2})[0]).epsilon(1e-3));
    CHECK_THROWS_AS(persistence_influence(f, {cloud, 1}), std::invalid_argument);
  }
}

}  // namespace
}  // namespace rkpd
