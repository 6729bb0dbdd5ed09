#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <thread>

#include "density/filter.hpp"
#include "rkpd/cubical.hpp"
#include "rkpd/features.hpp"
#include "rkpd/filter_function.hpp"
#include "statistics/features/saved_locations.hpp"
#include "topology/lattice.hpp"
#include "topology/source.hpp"

using namespace rkpd;
using namespace rkpd::topology;

namespace {

// A sum of bumps of radius 4 on tiles with step 1, so that the tests know exactly where it is zero.
class Bumps : public Filter {
 public:
  Bumps(std::vector<double> coordinates, std::size_t dim, bool superlevel)
      : coordinates_(std::move(coordinates)),
        dim_(dim),
        weights_(points().size(), 1),
        superlevel_(superlevel) {
    weights_.back() = 0;
    field_ = sum_bumps();
  }

  Points points() const override { return {coordinates_, dim_}; }
  std::span<const double> weights() const override { return weights_; }
  void evaluate(Points, std::span<double>) const override {}
  void evaluate(const Grid&, std::span<double>) const override {}
  bool superlevel() const override { return superlevel_; }
  double level(double value) const override { return superlevel_ ? value : 100 - value; }

  Field field(const std::optional<Grid>&) const override { return field_; }

 private:
  Field sum_bumps() const {
    Field field;
    field.dim = dim_;
    field.is_density = true;
    const std::int64_t side = tile_side(dim_);
    Index box{1, 1, 1, 1};
    for (std::size_t axis = 0; axis < dim_; ++axis) {
      field.tile_shape[axis] = side;
      box[axis] = 9;
      for (std::int64_t i = 0; i < side; ++i) field.offsets[axis].push_back(i);
    }
    std::map<Index, std::vector<double>> tiles;
    const std::size_t size = field.tile_size();
    const Index strides = strides_of(field.tile_shape);
    for (std::size_t row = 0; row + 1 < points().size(); ++row) {
      const double* point = Bumps::points()[row];
      for_each_below(box, [&](const Index& offset) {
        Index position{}, local{};
        double squared = 0;
        for (std::size_t axis = 0; axis < dim_; ++axis) {
          const std::int64_t node = std::llround(point[axis]) + offset[axis] - 4;
          position[axis] = node / side;
          local[axis] = node % side;
          squared += std::pow(node - point[axis], 2);
        }
        if (squared >= 16) return;
        tiles.try_emplace(position, size).first->second[dot(local, strides)] += std::pow(1 - squared / 16, 2);
      });
    }
    for (const auto& [position, values] : tiles) {
      Location lower{};
      for (std::size_t axis = 0; axis < dim_; ++axis) lower[axis] = position[axis] * side;
      field.tiles.push_back({position, lower});
      field.values.insert(field.values.end(), values.begin(), values.end());
    }
    return field;
  }

  std::vector<double> coordinates_;
  std::size_t dim_;
  std::vector<double> weights_;  // The last point is rejected.
  bool superlevel_;
  Field field_;
};

Diagram diagram_of(std::vector<double> coordinates, std::size_t dim, bool superlevel = true) {
  coordinates.insert(coordinates.end(), dim, coordinates.front());
  return FilterFunction(std::make_shared<Bumps>(std::move(coordinates), dim, superlevel)).diagram();
}

void add_ring(std::vector<double>& coordinates, double centre, double radius, int count) {
  for (int i = 0; i < count; ++i) {
    const double angle = 2 * std::numbers::pi * i / count;
    coordinates.insert(coordinates.end(),
                       {centre + radius * std::cos(angle), centre + radius * std::sin(angle)});
  }
}

double distance_from(double centre, const Locations& locations, std::size_t row) {
  double squared = 0;
  for (std::size_t axis = 0; axis < locations.dim; ++axis)
    squared += std::pow(locations.coordinates[row * locations.dim + axis] - centre, 2);
  return std::sqrt(squared);
}

double worst_miss(const Cycle& found, double centre, double radius) {
  double worst = 0;
  for (std::size_t row = 0; row < found.vertices.coordinates.size() / found.vertices.dim; ++row)
    worst = std::max(worst, std::abs(distance_from(centre, found.vertices, row) - radius));
  return worst;
}

std::vector<double> two_rings() {
  std::vector<double> coordinates;
  add_ring(coordinates, 300, 200, 1200);
  add_ring(coordinates, 1e9, 30, 100);
  return coordinates;
}

}  // namespace

TEST_CASE("rings around absent tiles are located, traced and labelled") {
  const Diagram all = diagram_of(two_rings(), 2);
  const Diagram diagram = all.select([](std::size_t, Pair bar) { return bar.low == 0; });
  REQUIRE(diagram[0].size() == 2);
  REQUIRE(diagram[1].size() == 2);
  const Locations deaths = death_locations(diagram, 1);
  CHECK(distance_from(300, deaths, 0) < 4);
  CHECK(distance_from(1e9, deaths, 1) < 2);
  CHECK(std::abs(distance_from(300, birth_locations(diagram, 1), 0) - 200) < 1);
  CHECK(worst_miss(cycle(diagram, 1, 0), 300, 200) < 1);
  CHECK(worst_miss(cycle(diagram, 1, 1), 1e9, 30) < 1);
  CHECK(members(diagram, 1, 0).size() == 1200);
  CHECK(members(diagram, 1, 1).front() == 1200);

  std::vector<std::int64_t> expected(1200, 0);
  expected.insert(expected.end(), 100, 1);
  expected.push_back(-1);
  CHECK(labels(diagram) == expected);
  CHECK(labels(all, 2) == expected);
  CHECK(members(diagram, 0, 1) == members(all, 0, 1));
  CHECK_THROWS_WITH(labels(diagram, 3), doctest::Contains("only 2"));
  CHECK_THROWS_AS(cycle(diagram, 1, 2), std::out_of_range);
}

TEST_CASE("a void has a closed surface and dies near its centre") {
  std::vector<double> coordinates;
  const int count = 3000;
  for (int i = 0; i < count; ++i) {
    const double z = 1 - (2 * i + 1.0) / count, r = 25 * std::sqrt(1 - z * z);
    const double angle = 2 * std::numbers::pi * std::numbers::phi * i;
    coordinates.insert(coordinates.end(), {40 + r * std::cos(angle), 40 + r * std::sin(angle), 40 + 25 * z});
  }
  const Diagram diagram = diagram_of(coordinates, 3);
  REQUIRE(diagram[2].size() >= 1);
  CHECK(diagram[2][0].low == 0);
  CHECK(distance_from(40, death_locations(diagram, 2), 0) < 5);
  const Cycle surface = cycle(diagram, 2, 0);
  CHECK(worst_miss(surface, 40, 25) < 1.5);
  std::map<std::pair<std::int64_t, std::int64_t>, int> edges;
  for (std::size_t i = 0; i < surface.faces.size(); ++i)
    ++edges[std::minmax(surface.faces[i], surface.faces[i / 4 * 4 + (i + 1) % 4])];
  CHECK(std::ranges::all_of(edges, [](const auto& edge) { return edge.second % 2 == 0; }));
  CHECK(members(diagram, 2, 0).size() > 0.95 * count);
}

TEST_CASE("a sublevel function of a density has one essential component") {
  const Diagram diagram = diagram_of({10, 10, 1000}, 1, false);
  CHECK(diagram == Diagram({{{98, INFINITY}, {99, 100}}}, false));
  CHECK(birth_locations(diagram, 0).coordinates == std::vector<double>{10, 1000});
}

TEST_CASE("threads can share a diagram's source") {
  const Diagram diagram = diagram_of(two_rings(), 2);
  std::array<std::vector<std::int64_t>, 3> found;
  {
    std::vector<std::jthread> threads;
    threads.reserve(std::size(found));
    for (auto& rows : found)
      threads.emplace_back([&diagram, into = &rows] { *into = members(diagram, 1, 0, {.threads = 2}); });
  }
  for (const auto& rows : found) CHECK(rows.size() == 1200);
}

TEST_CASE("a busy source refuses its own thread, and lets another stop waiting") {
  const Diagram diagram = diagram_of(two_rings(), 2);
  const LatticeSource::Turn turn(dynamic_cast<const LatticeSource&>(*diagram.contents().source));
  CHECK_THROWS_WITH(labels(diagram), doctest::Contains("is busy"));
  std::jthread([&] {
    CHECK_THROWS_AS(cycle(diagram, 1, 0, {.progress = [](const Progress&) { throw Cancelled(); }}),
                    Cancelled);
  }).join();
}

TEST_CASE("saved locations come back, and nothing else does") {
  const std::vector<double> values{3, 0, 2, 1};
  const Diagram diagram = cubical_diagram(values, {4}, {});
  const Diagram bare({{diagram[0].begin(), diagram[0].end()}}, false);
  CHECK_THROWS_WITH(birth_locations(bare, 0), doctest::Contains("no locations"));
  const Diagram restored = with_locations(
      bare, {1, {birth_locations(diagram, 0).coordinates}, {death_locations(diagram, 0).coordinates}});
  CHECK(birth_locations(restored, 0).coordinates == std::vector<double>{1, 3});
  CHECK(death_locations(restored, 0).coordinates == std::vector<double>{1, 2});
  CHECK_THROWS_WITH(cycle(restored, 0, 0), doctest::Contains("no cycles"));
  CHECK_THROWS_WITH(with_locations(bare, {1, {{1}}, {{1}}}), doctest::Contains("2 finite rows"));
}
