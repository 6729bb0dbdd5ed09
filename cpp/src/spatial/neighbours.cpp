#include "spatial/neighbours.hpp"

#include <algorithm>
#include <optional>

#include "simd/nearest.hpp"
#include "spatial/rescaling.hpp"
#include "spatial/shell_search.hpp"
#include "support/parallel.hpp"

namespace rkpd {
namespace {

// A sorted list costs k for each point that enters it. Past this k, measured, the shell search is faster. It
// is at its best in few dimensions, and where the queries are much denser than the points.
double max_list_length(const KdTree& tree, std::size_t queries) {
  if (tree.dim() <= 3 && queries / 16 > tree.size()) return 8;
  return std::min(30.0 * tree.dim(), 160.0);
}

// Enough queries for a thread's while, and for a block to share its shell.
std::size_t task_size(std::size_t queries, double points_in_ball) {
  const double fewest = std::clamp(2048 / points_in_ball, 16.0, 128.0);
  return static_cast<std::size_t>(std::clamp(queries / 16.0, fewest, 1024 + 16 * points_in_ball));
}

void search_with_lists(const WeightedTree& cloud, const Queries& queries, const Queries::Block& block,
                       BallRule rule, std::span<double> values) {
  const KdTree& tree = cloud.tree();
  const simd::TreeView view{cloud.columns(), &tree.node(KdTree::kRoot), tree.low(KdTree::kRoot)};
  const auto& kernels = simd::kernels<simd::NearestKernels>();
  Packets packets(tree.dim());
  packets.load(queries, block);
  Buffer<double> scratch(simd::kPacket * static_cast<std::size_t>(rule.weight + 1));
  for (std::size_t first = 0; first < packets.size(); first += simd::kPacket) {
    if (tree.dim() > kMaxGridDim) checkpoint();  // There a search may read the whole cloud.
    const simd::Balls balls = kernels.search_tree(view, packets[first], rule.weight, scratch.data());
    for (std::size_t lane = 0; lane < std::min(simd::kPacket, packets.size() - first); ++lane) {
      values[packets.index(first + lane)] = rule.value({balls.radius2[lane], balls.moment[lane]});
    }
  }
}

// Right for the balls whose squared distances neither underflow nor overflow.
void search(const WeightedTree& cloud, const Queries& queries, BallRule rule, std::span<double> values) {
  const bool short_lists =
      cloud.has_unit_weights() && rule.weight <= max_list_length(cloud.tree(), values.size());
  const std::vector<Queries::Block> blocks =
      queries.blocks(task_size(values.size(), rule.weight / cloud.mean_weight()));
  const Stage stage("finding neighbours");
  PerWorker<std::optional<ShellSearch>> searches;
  parallel_tasks(blocks.size(), [&](std::size_t i) {
    stage.advance(static_cast<double>(i) / blocks.size());
    if (short_lists) return search_with_lists(cloud, queries, blocks[i], rule, values);
    std::optional<ShellSearch>& shells = searches.local();
    if (!shells) shells.emplace(cloud, queries, rule, values);
    shells->search(blocks[i]);
  });
}

void search_again(const WeightedTree& cloud, const Rescaled& problem, BallRule rule,
                  std::span<double> values) {
  const std::size_t dim = cloud.tree().dim();
  const WeightedTree rescaled(WeightedTree({problem.points, dim}), cloud.weights_in_input_order());
  const WeightedTree queries({problem.queries, dim});
  Buffer<double> found(problem.indices.size());
  search(rescaled, TreeQueries(queries.tree()), rule, found);
  for (std::size_t i = 0; i < found.size(); ++i) values[problem.indices[i]] = found[i] / problem.factor;
}

}  // namespace

Buffer<double> Neighbours::kth_distances(std::size_t k) const {
  Buffer<double> distances(tree().size());
  measure(TreeQueries(tree()), k + 1, Ball::radius, distances);
  return distances;
}

Buffer<double> Neighbours::kth_distances(Points query, std::size_t k) const {
  Buffer<double> distances(query.size());
  measure(query, k, Ball::radius, distances);
  return distances;
}

void Neighbours::measure(Points query, double weight, Ball ball, std::span<double> values) const {
  if (query.size() > 0) measure(TreeQueries(WeightedTree(query).tree()), weight, ball, values);
}

void Neighbours::measure(const Queries& queries, double weight, Ball ball, std::span<double> values) const {
  search(*this, queries, {weight, ball}, values);
  for (const Extreme extreme : {Extreme::small, Extreme::large}) {
    const Rescaled problem = rescale(tree(), queries, values, extreme);
    if (!problem.indices.empty()) search_again(*this, problem, {weight, ball}, values);
  }
}

}  // namespace rkpd
