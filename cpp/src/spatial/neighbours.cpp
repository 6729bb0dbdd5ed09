#include "spatial/neighbours.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "simd/nearest.hpp"
#include "spatial/shell_search.hpp"
#include "support/parallel.hpp"

namespace rkpd {
namespace {

constexpr std::size_t kLeafSize = 24;

// Squares are exact to rounding for distances between these. The others are found again on a rescaled cloud.
constexpr double kSmallDistance = 0x1p-480, kLargeDistance = 0x1p480;
constexpr double kRescale = 0x1p600;
// Two coordinates differ by less than kSmallDistance only if one is below this, and is not 0.
constexpr double kSmallCoordinate = 0x1p-400;

// A sorted list costs k for each point that enters it. Past this k, measured, the shell search is faster. It
// is at its best in few dimensions, and where the queries are much denser than the points.
double max_list_length(const KdTree& tree, std::size_t queries) {
  if (tree.dim() <= 3 && queries / 16 > tree.size()) return 8;
  return std::min(16.0 * tree.dim() * tree.dim(), 400.0);
}

// Enough for a thread's while, and for a block's queries to share their candidates.
std::size_t task_size(std::size_t queries, double weight) {
  const double fewest = std::clamp(2048 / weight, 16.0, 128.0);
  return static_cast<std::size_t>(std::clamp(queries / 16.0, fewest, 1024 + 16 * weight));
}

void search_tree(const KdTree& tree, const Queries& queries, const Queries::Block& block, double weight,
                 Ball ball, std::span<double> values) {
  const simd::TreeView view{
      {tree.axis(0), tree.stride(), tree.dim(), tree.size()}, &tree.node(0), tree.low(0)};
  const auto& kernels = simd::kernels<simd::NearestKernels>();
  Packets packets(tree.dim());
  queries.load(block, packets);
  packets.pad();
  Buffer<double> scratch(simd::kPacket * static_cast<std::size_t>(weight + 1));
  for (std::size_t first = 0; first < packets.size(); first += simd::kPacket) {
    if (tree.dim() > kMaxGridDim) checkpoint();  // There a search may read the whole cloud.
    const simd::Balls balls = kernels.search_tree(view, packets[first], weight, scratch.data());
    for (std::size_t lane = 0; lane < std::min(simd::kPacket, packets.size() - first); ++lane) {
      values[packets.index(first + lane)] =
          std::sqrt(ball == Ball::radius ? balls.radius2[lane] : balls.moment[lane] / weight);
    }
  }
}

bool is_small(double coordinate) { return coordinate != 0 && std::abs(coordinate) < kSmallCoordinate; }

bool has_small_coordinate(const KdTree& tree) {
  return std::any_of(tree.axis(0), tree.axis(0) + tree.dim() * tree.stride(), is_small);
}

double rescale(double coordinate, double factor) { return std::clamp(coordinate * factor, -1e307, 1e307); }

}  // namespace

Neighbours::Neighbours(Points points) : tree_(std::make_shared<KdTree>(points, kLeafSize)) {}

Neighbours Neighbours::with_weights(std::span<const double> weights) const {
  Neighbours weighted(tree_);
  if (std::all_of(weights.begin(), weights.end(), [](double weight) { return weight == 1; })) return weighted;
  Buffer<double>&ordered = weighted.weights_, &totals = weighted.node_weights_;
  ordered.resize(tree_->size());
  parallel_for(ordered.size(), kCheapGrain, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) ordered[i] = weights[tree_->rows()[i]];
  });
  totals.resize(tree_->node_count());
  for (std::size_t id = totals.size(); id-- > 0;) {
    const KdTree::Node& node = tree_->node(id);
    totals[id] = node.is_leaf()
                     ? std::accumulate(ordered.begin() + node.begin, ordered.begin() + node.end, 0.0)
                     : totals[node.left] + totals[node.right];
  }
  return weighted;
}

Buffer<double> Neighbours::kth_distances(std::size_t k) const {
  Buffer<double> distances(tree_->size());
  measure(TreeQueries(*tree_), k + 1, Ball::radius, distances);
  return distances;
}

Buffer<double> Neighbours::kth_distances(Points query, std::size_t k) const {
  Buffer<double> distances(query.size());
  measure(query, k, Ball::radius, distances);
  return distances;
}

void Neighbours::measure(Points query, double weight, Ball ball, std::span<double> values) const {
  if (query.size() > 0) measure(TreeQueries(KdTree(query, kLeafSize)), weight, ball, values);
}

void Neighbours::measure(const Queries& queries, double weight, Ball ball, std::span<double> values) const {
  search(queries, weight, ball, values);
  const auto ranges = parallel_map(values.size(), kCheapGrain, [&](std::size_t begin, std::size_t end) {
    unsigned small = 0, large = 0;
    for (std::size_t i = begin; i < end; ++i) {
      small |= values[i] < kSmallDistance;
      large |= values[i] > kLargeDistance;
    }
    return std::pair(small, large);
  });
  if (std::any_of(ranges.begin(), ranges.end(), [](auto range) { return range.first; })) {
    search_rescaled(queries, weight, ball, false, values);
  }
  if (std::any_of(ranges.begin(), ranges.end(), [](auto range) { return range.second; })) {
    search_rescaled(queries, weight, ball, true, values);
  }
}

void Neighbours::search(const Queries& queries, double weight, Ball ball, std::span<double> values) const {
  const bool short_list = weights_.empty() && weight <= max_list_length(*tree_, values.size());
  const double points_in_ball = weight / weight_in(KdTree::kRoot) * tree_->size();
  const std::vector<Queries::Block> blocks = queries.blocks(task_size(values.size(), points_in_ball));
  const Stage stage("finding neighbours");
  PerWorker<std::unique_ptr<ShellSearch>> searches;
  parallel_tasks(blocks.size(), [&](std::size_t i) {
    stage.advance(static_cast<double>(i) / blocks.size());
    if (short_list) return search_tree(*tree_, queries, blocks[i], weight, ball, values);
    if (!searches.local())
      searches.local() = std::make_unique<ShellSearch>(*this, queries, weight, ball, values);
    searches.local()->search(blocks[i]);
  });
}

// Replaces the large values or the small ones, whose squares have overflowed or underflowed.
void Neighbours::search_rescaled(const Queries& queries, double weight, Ball ball, bool large,
                                 std::span<double> values) const {
  const std::size_t dim = tree_->dim();
  const double factor = large ? 1 / kRescale : kRescale;
  const bool all_suspect = large || has_small_coordinate(*tree_);
  std::vector<double> query, point(dim);
  std::vector<std::size_t> indices;
  Packets packets(dim);
  for (const Queries::Block& block : queries.blocks(kCheapGrain / dim + 1)) {
    checkpoint();
    packets.clear();
    queries.load(block, packets);
    for (std::size_t i = 0; i < packets.size(); ++i) {
      const double value = values[packets.index(i)];
      if (large ? value <= kLargeDistance : value >= kSmallDistance) continue;
      for (std::size_t j = 0; j < dim; ++j) point[j] = packets[i][j * simd::kPacket];
      if (!all_suspect && std::none_of(point.begin(), point.end(), is_small)) continue;
      for (const double coordinate : point) query.push_back(rescale(coordinate, factor));
      indices.push_back(packets.index(i));
    }
  }
  if (indices.empty()) return;

  Buffer<double> cloud(tree_->size() * dim), found(indices.size());
  parallel_for(tree_->size(), kCheapGrain / dim + 1, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      for (std::size_t j = 0; j < dim; ++j) cloud[i * dim + j] = rescale(tree_->axis(j)[i], factor);
    }
  });
  const Neighbours rescaled = Neighbours(Points{cloud, dim}).with_weights(weights_);
  rescaled.search(TreeQueries(KdTree({query, dim}, kLeafSize)), weight, ball, found);
  for (std::size_t i = 0; i < indices.size(); ++i) {
    if (std::isfinite(found[i])) values[indices[i]] = found[i] / factor;
  }
}

}  // namespace rkpd
