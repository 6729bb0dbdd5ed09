#include "spatial/shell_search.hpp"

#include <algorithm>
#include <cmath>

#include "spatial/distance_bounds.hpp"

namespace rkpd {
namespace {

using simd::kPacket;

// All measured on rings, spheres and normal clouds of 1e3 to 1e6 points.
// Fewer queries gain nothing from a shell, nor do those that are spread over more radii.
constexpr std::size_t kFewestQueries = 5;
constexpr double kWidestSpread = 3;
// Gathering this many points takes no longer than opening their node.
constexpr std::size_t kLargestRun = 32;
// Dividing a shell this small costs more than it saves. One packet needs a larger shell to gain.
constexpr std::size_t kSmallShell = 12, kSmallShellOfPacket = 64;
// From this size, a shell is faster with its points in the lanes than with the queries there.
constexpr std::size_t kLargeShell = 400;
// How many queries are searched in one small shell, and in one large one.
constexpr std::size_t kQueriesInSmall = 256, kQueriesInLarge = 16;

// The time that a block spends on each point of its first shell, in points read by a lone search. Each query
// reads its last shell, which is thinner in proportion to the side of its block.
double cost_of_shell_point(double queries, std::size_t dim) {
  constexpr double kGatherCost = 4;
  return kGatherCost + queries * std::min(std::pow(kQueriesInLarge / queries, 1.0 / dim), 1.0);
}

bool is_final(const Shell& shell, std::size_t queries) {
  if (shell.size() <= kSmallShell) return queries <= kQueriesInSmall;
  return queries <= (shell.size() < kLargeShell ? kPacket : kQueriesInLarge);
}

}  // namespace

ShellSearch::ShellSearch(const WeightedTree& cloud, const Queries& queries, BallRule rule,
                         std::span<double> values)
    : cloud_(cloud),
      queries_(queries),
      rule_(rule),
      values_(values),
      dim_(cloud.tree().dim()),
      alone_(cloud, rule),
      rim_(cloud),
      box_(2 * dim_),
      known_centre_(dim_),
      packets_(dim_) {
  shells_.emplace_back(cloud, rule);
}

void ShellSearch::search(const Queries::Block& block) {
  if (block.size() < kFewestQueries) return search_alone(block);
  if (gather_shell(block)) return descend(block, 0);
  const auto [first, second] = queries_.split(block);
  search(first);
  search(second);
}

void ShellSearch::search_alone(const Queries::Block& block) {
  packets_.load(queries_, block);
  for (std::size_t i = 0; i < packets_.size(); ++i) {
    values_[packets_.index(i)] = rule_.value(alone_.search(packets_.query(i).data()));
    spend(alone_.cost());
  }
}

// Makes the block's first shell, from the ball at its centre. False if that would not pay.
bool ShellSearch::gather_shell(const Queries::Block& block) {
  queries_.bound(block, box_.data());
  const double *low = box_.data(), *high = low + dim_;
  double* centre = known_centre_.data();
  for (std::size_t j = 0; j < dim_; ++j) centre[j] = std::clamp(low[j] / 2 + high[j] / 2, low[j], high[j]);
  known_radius2_ = alone_.search(centre).radius2;
  spend(alone_.cost());
  const double spread = std::sqrt(distances2(low, high, centre, centre, dim_).high);
  if (std::isinf(known_radius2_) || spread > kWidestSpread * std::sqrt(known_radius2_)) return false;

  const simd::Range radii2 = widen({known_radius2_, known_radius2_}, dim_, spread);
  const auto budget =
      static_cast<std::size_t>(block.size() / cost_of_shell_point(block.size(), dim_) * alone_.cost());
  rim_.start(low, high);
  if (!rim_.refine(radii2, kLargestRun, budget)) return false;
  shells_[0].gather(rim_, box_.data(), radii2.high);
  return true;
}

void ShellSearch::descend(const Queries::Block& block, std::size_t depth) {
  const std::size_t size = block.size();
  if (shells_[depth].size() > (size > kPacket ? kSmallShell : kSmallShellOfPacket))
    depth = divide_shell(block, depth);
  const Shell& shell = shells_[depth];
  if (is_final(shell, size)) {
    packets_.load(queries_, block);
    return shell.size() < kLargeShell ? finish_by_packets(shell) : finish_one_by_one(shell);
  }
  const auto [first, second] = queries_.split(block);
  descend(first, depth);
  descend(second, depth);
}

// Makes the block's own shell from the one at this depth, and returns its depth.
std::size_t ShellSearch::divide_shell(const Queries::Block& block, std::size_t depth) {
  queries_.bound(block, box_.data());
  for (;;) {
    if (++depth == shells_.size()) shells_.emplace_back(cloud_, rule_);
    Shell& shell = shells_[depth];
    const Shell& parent = shells_[depth - 1];
    shell.divide(parent, box_.data(), scratch_);
    spend(parent.size());
    // A shell that lost most of its points was divided coarsely, and gains from another round.
    const bool coarse = shell.size() > kSmallShell && 4 * shell.size() < parent.size();
    if (!coarse || !is_final(shell, block.size())) return depth;
  }
}

void ShellSearch::finish_by_packets(const Shell& shell) {
  scratch_.reserve(1, kPacket * shell.size());
  for (std::size_t first = 0; first < packets_.size(); first += kPacket) {
    const simd::Balls balls =
        shell_kernels_.search(shell.points(), packets_[first], shell.quota(), scratch_[0]);
    for (std::size_t i = first; i < std::min(first + kPacket, packets_.size()); ++i) {
      const simd::BallSums sums{balls.radius2[i - first], balls.moment[i - first]};
      values_[packets_.index(i)] = shell.value(sums, packets_[i], kPacket);
    }
  }
  spend(packets_.size() * shell.size());
}

void ShellSearch::finish_one_by_one(const Shell& shell) {
  const simd::Columns points = shell.points();
  const simd::Run all{0, static_cast<Row>(shell.size())};
  scratch_.reserve(3, shell.size());
  const simd::Candidates candidates{scratch_[0], points.weights, shell.size(), cloud_.mean_weight()};
  for (std::size_t i = 0; i < packets_.size(); ++i) {
    const double *query = packets_.query(i).data(), *known = known_centre_.data();
    const double shift = std::sqrt(distances2(query, query, known, known, dim_).high);
    const simd::Range radii2 = widen({known_radius2_, known_radius2_}, dim_, shift);
    ball_kernels_.measure(points, &all, 1, query, scratch_[0]);
    const simd::BallSums sums = ball_kernels_.select(candidates, shell.quota(), radii2, scratch_[1]);
    values_[packets_.index(i)] = shell.value(sums, query, 1);
    known_centre_.assign(query, query + dim_);
    known_radius2_ = sums.radius2;
    spend(shell.size());
  }
}

}  // namespace rkpd
