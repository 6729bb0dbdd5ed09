#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <random>

#include "rkpd/cubical.hpp"
#include "rkpd/features.hpp"
#include "support/parallel.hpp"
#include "topology/order.hpp"
#include "topology/persistence.hpp"

using namespace rkpd;
using namespace rkpd::topology;

namespace {

using Shape = std::vector<std::int64_t>;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

Index as_index(const Shape& shape) {
  Index index{1, 1, 1, 1};
  std::copy(shape.begin(), shape.end(), index.begin());
  return index;
}

std::vector<double> random_levels(const Shape& shape, int low, int high) {
  std::mt19937 random(7);
  std::vector<double> values(volume(as_index(shape)));
  for (double& value : values) value = std::uniform_int_distribution(low, high)(random);
  return values;
}

// The alternating count of the cells whose vertices are all at most `level`.
int euler_characteristic(const std::vector<double>& values, const Shape& shape, double level) {
  const Index size = as_index(shape), strides = strides_of(size);
  int total = 0;
  for_each_below(as_index(Shape(shape.size(), 2)), [&](const Index& spans) {
    const Index corners{spans[0] + 1, spans[1] + 1, spans[2] + 1, spans[3] + 1};
    for_each_below({size[0] - spans[0], size[1] - spans[1], size[2] - spans[2], size[3] - spans[3]},
                   [&](const Index& first) {
                     bool present = true;
                     for_each_below(corners, [&](const Index& corner) {
                       present &= values[dot(first, strides) + dot(corner, strides)] <= level;
                     });
                     if (present) total += dot(spans, spans) % 2 ? -1 : 1;
                   });
  });
  return total;
}

// A density that is mostly zero, with some tiles left out, and the dense field of the same values.
std::pair<Field, Field> sparse_and_dense(std::size_t dim, std::int64_t tiles_a_side) {
  const std::int64_t side = tile_side(dim);
  Field dense =
      dense_field(Grid(std::vector(dim, 0.0), std::vector(dim, 1.0), Shape(dim, side * tiles_a_side)));
  dense.is_density = true;
  std::fill(dense.values.begin(), dense.values.end(), 0);
  Field sparse{.dim = dim,
               .tile_shape = as_index(Shape(dim, side)),
               .offsets{},
               .tiles{},
               .values{},
               .is_density = true};
  std::mt19937 random(3);
  const Index strides = strides_of(dense.tile_shape);
  for_each_below(as_index(Shape(dim, tiles_a_side)), [&](const Index& position) {
    if (random() % 3 == 0 || position == as_index(Shape(dim, 1))) return;
    sparse.tiles.push_back({position, {}});
    for_each_below(sparse.tile_shape, [&](const Index& node) {
      sparse.values.push_back(random() % 8);
      dense.values[side * dot(position, strides) + dot(node, strides)] = sparse.values.back();
    });
  });
  return {std::move(sparse), std::move(dense)};
}

}  // namespace

TEST_CASE("a pit is a superlevel loop") {
  const std::vector<double> values{5, 5, 5, 5, 1, 5, 5, 5, 5};
  for (const Cells cells : {Cells::vertices, Cells::top}) {
    const Diagram diagram = cubical_diagram(values, {3, 3}, {.superlevel = true, .cells = cells});
    CHECK(diagram == Diagram({{{-kInfinity, 5}}, {{1, 5}}}, true));
  }
}

TEST_CASE("the bars alive at each level give the Euler characteristic") {
  for (const Shape& shape : {Shape{5000}, Shape{70, 131}, Shape{17, 35, 9}, Shape{9, 3, 10, 9}}) {
    const std::vector<double> values = random_levels(shape, 0, 5);
    const Diagram diagram = cubical_diagram(values, shape, {});
    for (const double level : {0.0, 2.0, 4.0}) {
      int total = 0;
      for (std::size_t k = 0; k < diagram.dims(); ++k) {
        for (const Pair bar : diagram[k]) total += (bar.low <= level && level < bar.high) * (k % 2 ? -1 : 1);
      }
      CHECK(total == euler_characteristic(values, shape, level));
    }
  }
}

TEST_CASE("the path for planes gives the bars of the general one") {
  // Widths around a word of columns, and enough rows for several strips.
  for (const Shape& shape : {Shape{2, 2}, Shape{9, 63}, Shape{2, 64}, Shape{30, 65}, Shape{6000, 12},
                             Shape{500, 3}, Shape{530, 192}}) {
    for (const int levels : {1, 1000}) {
      std::vector<double> values = random_levels(shape, 0, levels);
      values[1] = kInfinity;
      values.back() = -kInfinity;
      // A second layer of the same values changes no bar, and makes a volume.
      std::vector<double> layers = values;
      layers.insert(layers.end(), values.begin(), values.end());
      for (const Cells cells : {Cells::vertices, Cells::top}) {
        const CubicalOptions options{.superlevel = levels == 1, .cells = cells, .max_dim = 1};
        CHECK(cubical_diagram(values, shape, options) ==
              cubical_diagram(layers, {2, shape[0], shape[1]}, options));
      }
    }
  }
}

TEST_CASE("cubical diagrams do not depend on the threads") {
  for (const Shape& shape : {Shape{600, 520}, Shape{40, 45, 50}}) {
    const std::vector<double> values = random_levels(shape, -10000, 10000);
    const Diagram one = cubical_diagram(values, shape, {}, {.threads = 1});
    const Diagram three = cubical_diagram(values, shape, {}, {.threads = 3});
    CHECK(one == three);
    CHECK((death_locations(one, 1).coordinates == death_locations(three, 1).coordinates));
  }
}

TEST_CASE("the bars do not depend on how ties are broken, or on the slabs of a reduction") {
  for (const Shape& shape : {Shape{9000}, Shape{56, 57, 58}, Shape{9, 10, 11, 12}}) {
    std::vector<double> values = random_levels(shape, 0, 2);
    const Diagram in_order = cubical_diagram(values, shape, {.cycles = true}, {.threads = 2});
    std::reverse(values.begin(), values.end());
    CHECK(cubical_diagram(values, shape, {}, {.threads = 2}) == in_order);
  }
}

TEST_CASE("a density has the diagram of its array, ending at zero") {
  const ExecutionScope scope({.threads = 2});
  for (const std::size_t dim : {1, 2, 3, 4}) {
    const auto [sparse, dense] = sparse_and_dense(dim, dim < 4 ? 3 : 2);
    const Shape shape(dense.tile_shape.begin(), dense.tile_shape.begin() + dim);
    const Diagram array = cubical_diagram(dense.values, shape, {.superlevel = true});
    std::vector<std::vector<Pair>> pairs(dim);
    for (std::size_t k = 0; k < dim; ++k) pairs[k].assign(array[k].begin(), array[k].end());
    pairs[0][0].low = 0;
    const Diagram expected(pairs, true);
    CHECK(field_diagram(dense) == expected);
    CHECK(field_diagram(sparse) == expected);

    Field rough = sparse;
    rough.error = 2.5;
    CHECK(field_diagram(rough) ==
          expected.select([](std::size_t, Pair bar) { return bar.persistence() > 2.5; }));
  }
}

TEST_CASE("a density that is zero everywhere has no bars") {
  Field field = dense_field(Grid({0, 0, 0}, {1, 1, 1}, {20, 20, 20}));
  std::fill(field.values.begin(), field.values.end(), 0);
  field.is_density = true;
  CHECK(field_diagram(field) == Diagram({{}, {}, {}}, true));
}

TEST_CASE("paths that share a long slope end at the right cells") {
  const std::int64_t side = 300;
  std::vector<double> values;
  for_each_below({side, side, 1, 1}, [&](const Index& at) {
    values.push_back(at[0] % 3 == 1 && at[1] % 3 == 1 ? 1000 : at[0] + at[1]);
  });
  const Diagram diagram = cubical_diagram(values, {side, side}, {.cycles = true}, {.threads = 2});
  CHECK(diagram[0].size() == 1);
  CHECK(diagram[1].size() == side * side / 9);
  CHECK(diagram[1][0] == Pair{4, 1000});
}

TEST_CASE("in a growing oscillation each component dies into the next") {
  // Each minimum's first link leads to a younger one, which stalls the rounds of merges.
  std::vector<double> values;
  std::vector<Pair> expected;
  for (int step = 1; step <= 500; ++step) {
    const double i = step;
    values.insert(values.end(), {-i, i});
    expected.push_back({-i, i < 500 ? i : kInfinity});
  }
  CHECK(cubical_diagram(values, {1000}, {}) == Diagram({expected}, false));
}

TEST_CASE("the radix order is that of a stable sort") {
  const ExecutionScope scope({.threads = 2});
  std::mt19937 random(5);
  for (const std::size_t size : {0, 1, 30, 5000, 300000}) {
    std::vector<double> values(size);
    for (double& value : values) {
      const double normal = std::normal_distribution()(random);
      const std::array kinds{normal, std::round(normal), 1 + normal * 1e-14, std::exp(400 * normal)};
      value = kinds[random() % kinds.size()];
    }
    Buffer<std::uint32_t> expected(size);
    std::iota(expected.begin(), expected.end(), 0);
    std::stable_sort(expected.begin(), expected.end(), [&](auto a, auto b) { return values[a] < values[b]; });
    const Buffer<Event> sorted = sorted_events(size, [&](std::size_t i) { return values[i]; });
    CHECK(std::ranges::equal(sorted, expected, {}, [](const Event& event) { return event.name; }));
  }
}

TEST_CASE("bad arrays and bars are refused") {
  const std::vector<double> values{0, 1, std::nan(""), 3};
  CHECK_THROWS_WITH(cubical_diagram(values, {2, 2}, {}), doctest::Contains("NaN at index (1, 0)"));
  CHECK_THROWS_WITH(cubical_diagram(values, {2, 3}, {}), doctest::Contains("holds 4 values"));
  CHECK_THROWS_WITH(cubical_diagram(values, {1LL << 40, 1LL << 40}, {}), doctest::Contains("past the limit"));
  CHECK_THROWS_WITH(cubical_diagram(values, {-2, -2}, {}), doctest::Contains("at least one value"));
  CHECK_THROWS_WITH(Diagram({{{1, 0}}}, false), doctest::Contains("(low, high)"));
  CHECK_THROWS_AS(Diagram({{}}, false)[1], std::out_of_range);
}
