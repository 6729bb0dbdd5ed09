#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>
#include <stdexcept>
#include <vector>

#include "density/defaults/placeholders.hpp"
#include "density/defaults/survey.hpp"
#include "rkpd/density.hpp"
#include "support/parallel.hpp"

namespace rkpd {
namespace {

// A ring of radius 2, and then uniform clutter in [-4, 4]^dim.
std::vector<double> ring_in_clutter(std::size_t ring, std::size_t clutter, std::size_t dim) {
  std::mt19937_64 random(ring + clutter);
  std::uniform_real_distribution<double> uniform(-4, 4);
  std::vector<double> coordinates((ring + clutter) * dim);
  for (double& value : coordinates) value = uniform(random);
  for (std::size_t i = 0; i < ring; ++i) {
    const double angle = uniform(random) * std::numbers::pi;
    for (std::size_t j = 0; j < dim; ++j) coordinates[i * dim + j] /= 30;
    coordinates[i * dim] += 2 * std::cos(angle);
    coordinates[i * dim + 1] += 2 * std::sin(angle);
  }
  return coordinates;
}

Execution on_threads(int threads) {
  Execution execution;
  execution.threads = threads;
  return execution;
}

TEST_CASE("sites merge repeated rows and weigh balls as a direct sum does") {
  std::vector<double> coordinates = ring_in_clutter(300, 300, 2);
  for (double& value : coordinates) value = std::round(4 * value) / 4;
  const ExecutionScope scope(on_threads(1));
  const Sites sites({coordinates, 2}, {});
  REQUIRE(sites.size() < 600);
  std::vector<Row> all(sites.size());
  double rows = 0;
  for (Row site = 0; site < all.size(); ++site) rows += sites.weight(all[site] = site);
  CHECK(rows == 600);

  const std::vector<double> positions = sites.positions(all);
  const std::vector<double> centre{0.3 / sites.scale(), 1.7 / sites.scale()};
  for (const double length : {0.1, 0.9, 3.1, 20.0}) {
    const double radius = length / sites.scale();
    double flat = 0, tapered = 0;
    for (const Row site : all) {
      const double distance =
          std::hypot(positions[2 * site] - centre[0], positions[2 * site + 1] - centre[1]);
      if (distance > radius) continue;
      flat += sites.mass(site);
      tapered += sites.mass(site) * std::exp(-2 * std::pow(distance / radius, 2));
    }
    CHECK(sites.mass_within(centre.data(), radius) == doctest::Approx(flat));
    CHECK(sites.mass_within(centre.data(), radius, radius / 2) == doctest::Approx(tapered));
  }
}

TEST_CASE("the background has the rate of the clutter") {
  const ExecutionScope scope(on_threads(2));
  for (const std::size_t dim : {2, 3}) {
    for (const std::size_t clutter : {0, 20'000}) {
      const std::vector<double> coordinates = ring_in_clutter(5000, clutter, dim);
      const Survey survey({coordinates, dim}, {});
      const double volume = std::pow(std::sqrt(2 * std::numbers::pi) * 0.1 / 8, dim);
      const double found = survey.background.under_gaussian(0.1 / survey.sites.scale()) / volume;
      CHECK(found >= 0.75 * clutter);
      CHECK(found <= 1.1 * clutter + 1000);
    }
  }
}

TEST_CASE("a ring sets the bandwidth beside a crowded blob, and from repeated sightings") {
  const std::vector<double> ring = ring_in_clutter(500, 0, 2);
  std::mt19937_64 random(1);
  std::normal_distribution<double> normal;
  std::vector<double> with_blob = ring, sighted;
  for (int i = 0; i < 4000; ++i) with_blob.push_back(0.1 * normal(random));
  for (std::size_t i = 0; i < 10 * ring.size(); ++i)
    sighted.push_back(ring[i % ring.size()] + 0.001 * normal(random));

  const auto bandwidth = [](const std::vector<double>& cloud) {
    return kde({cloud, 2}, {}, on_threads(2)).fit().bandwidth;
  };
  CHECK(bandwidth(with_blob) == doctest::Approx(bandwidth(ring)).epsilon(0.25).scale(0));
  CHECK(bandwidth(sighted) == doctest::Approx(bandwidth(ring)).epsilon(0.25).scale(0));
}

TEST_CASE("a gap between counts narrows the bandwidth to their step") {
  std::mt19937_64 random(2);
  std::normal_distribution<double> normal;
  std::vector<double> counts(4000);
  for (int i = 0; i < 4000; ++i) counts[i] = std::round(40 + 5 * (i % 2) + normal(random));
  for (int i = 0; i < 400; ++i) counts.push_back(20 + i % 50);
  CHECK(kde({counts, 1}).fit().bandwidth == 1);
}

TEST_CASE("the defaults reject clutter, and alike on any number of threads") {
  constexpr std::size_t kRing = 3000, kClutter = 1000;
  for (const std::size_t dim : {2, 3, 12}) {
    const std::vector<double> coordinates = ring_in_clutter(kRing, kClutter, dim);
    const Density density = robust_kde({coordinates, dim}, {}, on_threads(3));
    const std::vector<double>& weights = density.fit().weights;
    CHECK(std::count(weights.begin(), weights.begin() + kRing, 0.0) == 0);
    CHECK(std::count(weights.begin() + kRing, weights.end(), 0.0) > 0.7 * kClutter);
    CHECK(kde({coordinates, dim}, {}, on_threads(1)).fit().bandwidth == density.fit().bandwidth);
  }
}

TEST_CASE("placeholders are found in every chunk of rows") {
  const ExecutionScope scope(on_threads(2));
  std::vector<double> coordinates = ring_in_clutter(kCheapGrain, 1000, 2);
  CHECK(without_placeholders({coordinates, 2}, {}).empty());
  coordinates.front() = coordinates[coordinates.size() - 2] = -9999;
  const std::vector<double> mass = without_placeholders({coordinates, 2}, {});
  REQUIRE(std::ranges::count(mass, 0.0) == 2);
  CHECK(mass.front() + mass.back() == 0);
}

TEST_CASE("a faint ring beside a crowded one lowers the ramp") {
  constexpr std::size_t kFaint = 600;
  std::vector<double> coordinates = ring_in_clutter(kFaint, 5000, 2);
  for (const double value : ring_in_clutter(2000, 0, 2)) coordinates.push_back(value / 4);
  DensityOptions options;
  options.bandwidth = 0.15;
  const Density density = robust_kde({coordinates, 2}, options, on_threads(2));
  const std::vector<double>& weights = density.fit().weights;
  CHECK(std::get<Hampel>(density.loss()).ramp.value_or(std::array<double, 3>{})[2] > 0);
  CHECK(std::count(weights.begin(), weights.begin() + kFaint, 0.0) < 0.05 * kFaint);
}

TEST_CASE("the defaults take clouds of any size and scale") {
  for (const std::size_t size : {2, 3, 17, 47, 48, 200}) {
    for (const double scale : {1e-150, 1.0, 1e150}) {
      std::vector<double> coordinates = ring_in_clutter(size, 0, 2);
      for (double& value : coordinates) value *= scale;
      const double bandwidth = robust_kde({coordinates, 2}).fit().bandwidth / scale;
      CHECK(bandwidth > 0.05);
      CHECK(bandwidth < 5);
    }
  }
  const std::vector<double> identical(40, 1.0);
  CHECK_THROWS_AS(robust_kde({identical, 2}), std::invalid_argument);
}

}  // namespace
}  // namespace rkpd
