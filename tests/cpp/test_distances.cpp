#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

#include "rkpd/distances.hpp"

namespace rkpd {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// Whole levels below `levels`, so that few levels give many ties.
std::vector<Pair> random_bars(std::mt19937& random, std::size_t count, unsigned levels, double lift = 1) {
  std::vector<Pair> bars(count);
  for (Pair& bar : bars) {
    bar.low = random() % levels;
    bar.high = bar.low + lift + random() % levels;
  }
  return bars;
}

/// Tries every partner for the first bar of `a`. The result is the sum of p-th powers, or the maximum.
double exhaustive(std::span<const Pair> a, std::vector<Pair> b, double p) {
  const auto with = [&](double length, double rest) {
    return p == kInfinity ? std::max(length, rest) : std::pow(length, p) + rest;
  };
  if (a.empty()) return b.empty() ? 0 : exhaustive(b, {}, p);
  double best = with(a[0].persistence() / 2, exhaustive(a.subspan(1), b, p));
  for (std::size_t j = 0; j < b.size(); ++j) {
    std::vector<Pair> rest = b;
    rest.erase(rest.begin() + j);
    const double length = std::max(std::abs(a[0].low - b[j].low), std::abs(a[0].high - b[j].high));
    best = std::min(best, with(length, exhaustive(a.subspan(1), rest, p)));
  }
  return best;
}

TEST_CASE("distances equal an exhaustive search") {
  std::mt19937 random(1);
  for (int trial = 0; trial < 100; ++trial) {
    const auto a = random_bars(random, random() % 6, trial % 2 ? 4 : 1000);
    const auto b = random_bars(random, random() % 6, trial % 2 ? 4 : 1000);
    CHECK(bottleneck(a, b) == exhaustive(a, b, kInfinity));
    CHECK(wasserstein(a, b) == exhaustive(a, b, 1));
    CHECK(std::pow(wasserstein(a, b, {.p = 3}), 3) == doctest::Approx(exhaustive(a, b, 3)).epsilon(1e-12));
  }
}

TEST_CASE("no matching beats a shift, on any number of threads") {
  std::mt19937 random(2);
  for (const unsigned levels : {12U, 1000U}) {
    const auto a = random_bars(random, 1200, levels, 1e5);
    auto b = a;
    for (Pair& bar : b) bar.high += 5;
    std::shuffle(b.begin(), b.end(), random);
    CHECK(bottleneck(a, b) == 5);
    for (const int threads : {1, 3}) {
      CHECK(wasserstein(a, b, {}, {.threads = threads}) == 6000);
      CHECK(wasserstein(a, b, {.p = 2}, {.threads = threads}) == doctest::Approx(5 * std::sqrt(1200)));
    }
    CHECK(wasserstein(a, b, {.tol = 0.01}) <= 6060);
  }
}

TEST_CASE("a matching names the rows of each dimension") {
  const Diagram a({{{-kInfinity, 9}, {1, 5}}, {{2, 3}}}, true);
  const Diagram b({{{-kInfinity, 6}, {1, 4}}}, true);
  const auto [distance, matches] = optimal_matching(a, b);
  CHECK(distance == 4.5);
  REQUIRE(matches.size() == 3);
  CHECK((matches[1].dim == 0 && matches[1].a == 1 && matches[1].b == 1 && matches[1].length == 1));
  CHECK((matches[2].dim == 1 && matches[2].a == 0 && matches[2].b == Match::kDiagonal));
  CHECK(total_persistence(a) == 5);
  CHECK(normalize(a)[1][0] == Pair{0.5, 0.75});
}

TEST_CASE("threaded distance matrices hold the pairwise distances") {
  std::mt19937 random(3);
  std::vector<std::vector<Pair>> bars;
  for (std::size_t count = 0; count < 100; count += 15) bars.push_back(random_bars(random, count, 200));
  const DiagramViews all(bars.begin(), bars.end());
  for (const double p : {1.0, kInfinity}) {
    const auto matrix = distance_matrix(all, {.p = p}, {.threads = 3});
    CHECK(matrix == distance_matrix(all, all, {.p = p}, {.threads = 1}));
    CHECK(matrix[2 * all.size() + 5] == wasserstein(bars[2], bars[5], {.p = p}));
  }
}

TEST_CASE("distances refuse bad input and can be cancelled") {
  const std::vector<Pair> good{{0, 1}}, reversed{{1, 0}}, missing{{0, std::nan("")}};
  const Diagram sublevel({good}, false), superlevel({good}, true);
  CHECK_THROWS_AS(bottleneck(good, reversed), std::invalid_argument);
  CHECK_THROWS_AS(wasserstein(missing, good), std::invalid_argument);
  CHECK_THROWS_AS(bottleneck(sublevel, superlevel), std::invalid_argument);
  CHECK_THROWS_AS(bottleneck(sublevel, sublevel, 1), std::invalid_argument);
  CHECK_THROWS_AS(wasserstein(good, good, {.p = 0}), std::invalid_argument);
  std::stop_source source;
  source.request_stop();
  CHECK_THROWS_AS(bottleneck(good, good, {}, {.stop = source.get_token()}), Cancelled);
}

}  // namespace
}  // namespace rkpd
