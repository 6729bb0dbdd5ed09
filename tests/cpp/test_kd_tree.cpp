#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

#include "spatial/kd_tree.hpp"
#include "support/parallel.hpp"

namespace rkpd {
namespace {

enum class Kind { normal, rounded, identical, geometric, outlier };

std::vector<double> draw(Kind kind, std::size_t count) {
  std::mt19937_64 random(count);
  std::normal_distribution<double> normal;
  std::vector<double> values(count);
  for (double& value : values) {
    value = normal(random);
    if (kind == Kind::rounded) value = std::round(value);
    if (kind == Kind::identical) value = 7;
    if (kind == Kind::geometric) value = std::ldexp(1.0, static_cast<int>(random() % 2000) - 1000);
  }
  if (kind == Kind::outlier) values[0] = 1e300;
  return values;
}

bool boxes_are_tight(const KdTree& tree) {
  for (KdTree::NodeId id = 0; id < tree.node_count(); ++id) {
    for (std::size_t j = 0; j < tree.dim(); ++j) {
      const auto range =
          std::minmax_element(tree.axis(j) + tree.node(id).begin, tree.axis(j) + tree.node(id).end);
      if (*range.first != tree.low(id)[j] || *range.second != tree.high(id)[j]) return false;
    }
  }
  return true;
}

bool holds_each_point_once(const KdTree& tree, Points points, std::size_t leaf_size) {
  std::vector<bool> seen(points.size());
  Row next = 0;
  for (const KdTree::NodeId id : tree.leaves()) {
    const KdTree::Node& leaf = tree.node(id);
    if (leaf.begin != next || leaf.size() == 0 || leaf.size() > leaf_size) return false;
    for (; next < leaf.end; ++next) {
      seen[tree.rows()[next]] = true;
      for (std::size_t j = 0; j < tree.dim(); ++j) {
        if (tree.axis(j)[next] != points[tree.rows()[next]][j]) return false;
      }
    }
  }
  return next == points.size() && std::find(seen.begin(), seen.end(), false) == seen.end();
}

bool same_boxes(const KdTree& a, const KdTree& b) {
  return a.node_count() == b.node_count() &&
         std::equal(a.low(0), a.low(0) + 2 * a.dim() * a.node_count(), b.low(0));
}

std::size_t depth(const KdTree& tree, KdTree::NodeId id = KdTree::kRoot) {
  const KdTree::Node& node = tree.node(id);
  return node.is_leaf() ? 0 : 1 + std::max(depth(tree, node.left), depth(tree, node.right));
}

TEST_CASE("a k-d tree is tight, shallow and blind to row order") {
  const ExecutionScope scope({.threads = 2});
  for (const Kind kind : {Kind::normal, Kind::rounded, Kind::identical, Kind::geometric, Kind::outlier}) {
    for (const auto& [size, dim] :
         {std::pair<std::size_t, std::size_t>{1, 2}, {37, 1}, {12000, 3}, {500, 100}}) {
      const std::vector<double> values = draw(kind, size * dim);
      const Points points{values, dim};
      std::vector<double> reversed;
      for (std::size_t row = size; row-- > 0;)
        reversed.insert(reversed.end(), points[row], points[row] + dim);
      const KdTree tree(points, 8);
      CHECK(boxes_are_tight(tree));
      CHECK(holds_each_point_once(tree, points, 8));
      CHECK(depth(tree) <= 17 * std::log2(size));
      CHECK(same_boxes(tree, KdTree({reversed, dim}, 8)));
    }
  }
}

TEST_CASE("a k-d tree's order does not depend on the threads") {
  const std::vector<double> values = draw(Kind::normal, 2 * 40'000);
  const auto rows = [&](int threads) {
    const ExecutionScope scope({.threads = threads});
    const KdTree tree({values, 2}, 8);
    return std::vector<Row>(tree.rows().begin(), tree.rows().end());
  };
  CHECK(rows(1) == rows(3));
}

TEST_CASE("a k-d tree stops at its resolution") {
  const std::vector<double> values{0, 0.1, 0.2, 0.3, 5, 5.1, 5.2};
  CHECK(KdTree({values, 1}, 1, 1).leaves().size() == 2);
  CHECK(KdTree({values, 1}, 1, 6).leaves().size() == 1);
}

}  // namespace
}  // namespace rkpd
