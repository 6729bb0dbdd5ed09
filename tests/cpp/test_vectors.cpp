#include <doctest/doctest.h>

#include <cmath>
#include <limits>
#include <numbers>
#include <random>

#include "rkpd/vectors.hpp"

namespace rkpd {
namespace {

double pixel_mass(double centre, double sigma, Range range, std::size_t pixel, std::size_t pixels) {
  const auto below = [&](std::size_t edge) {
    const double level = range.lower + (range.upper - range.lower) * edge / pixels;
    return std::erfc((centre - level) / sigma / std::numbers::sqrt2) / 2;
  };
  return below(pixel + 1) - below(pixel);
}

std::vector<Pair> random_bars(std::size_t count) {
  std::mt19937 random(count);
  std::uniform_real_distribution<double> unit;
  std::vector<Pair> bars(count);
  for (Pair& bar : bars) {
    bar.low = unit(random);
    bar.high = bar.low + unit(random);
  }
  return bars;
}

TEST_CASE("images equal the integrals of their Gaussians") {
  for (const std::size_t rows : {1, 7, 8, 21}) {
    const std::size_t columns = 24 - rows;
    const Diagram diagram({random_bars(3 * rows)}, true);
    const Images images =
        persistence_images({diagram}, 0, {.birth_pixels = rows, .persistence_pixels = columns});
    REQUIRE(images.values.size() == rows * columns);
    for (std::size_t pixel = 0; pixel < images.values.size(); ++pixel) {
      double expected = 0;
      for (const Pair bar : diagram[0]) {
        expected +=
            bar.persistence() / images.persistence_range.upper *
            pixel_mass(bar.high, images.sigma, images.birth_range, pixel / columns, rows) *
            pixel_mass(bar.persistence(), images.sigma, images.persistence_range, pixel % columns, columns);
      }
      CHECK(std::abs(images.values[pixel] - expected) < 1e-13);
    }
  }
}

TEST_CASE("curves follow the direction and cut infinite ends at the edge") {
  const std::vector<Pair> bars{{-std::numeric_limits<double>::infinity(), 4}, {0, 2}};
  const Diagram superlevel({bars}, true);
  CHECK(betti_curves({bars}, 0, {.resolution = 5}).values == std::vector<double>{2, 2, 1, 1, 0});
  CHECK(betti_curves({superlevel}, 0, {.resolution = 5}).values == std::vector<double>{1, 2, 2, 1, 1});
  CHECK(landscapes({superlevel}, 0, 2, {.resolution = 5}).values ==
        std::vector<double>{0, 1, 2, 1, 0, 0, 1, 0, 0, 0});
}

TEST_CASE("vectors do not depend on the number of threads") {
  std::vector<std::vector<Pair>> bars;
  for (std::size_t count = 0; count < 600; count += 10) bars.push_back(random_bars(count));
  const DiagramViews all(bars.begin(), bars.end());
  const Execution one{.threads = 1}, three{.threads = 3};
  CHECK(persistence_images(all, 0, {}, one).values == persistence_images(all, 0, {}, three).values);
  CHECK(landscapes(all, 0, 3, {}, one).values == landscapes(all, 0, 3, {}, three).values);
}

TEST_CASE("vectors refuse bad settings") {
  const std::vector<Pair> bars{{0, 1}};
  CHECK_THROWS_AS(persistence_images({bars}, 0, {.birth_pixels = 0}), std::invalid_argument);
  CHECK_THROWS_AS(persistence_images({bars}, 0, {.sigma = -1}), std::invalid_argument);
  CHECK_THROWS_AS(landscapes({bars}, 0, 0), std::invalid_argument);
  CHECK_THROWS_AS(landscapes({bars}, 0, std::numeric_limits<std::size_t>::max()), std::length_error);
  CHECK_THROWS_AS(betti_curves({bars}, 0, {.level_range = Range{1, 0}}), std::invalid_argument);
}

}  // namespace
}  // namespace rkpd
