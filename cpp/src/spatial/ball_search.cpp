#include "spatial/ball_search.hpp"

#include <algorithm>
#include <cmath>

#include "rkpd/grid.hpp"
#include "spatial/distance_bounds.hpp"

namespace rkpd {
namespace {

// Past this squared distance, sums could overflow.
constexpr double kMaxDistance2 = 0x1p970;

// The rest were measured on rings, spheres and normal clouds of 1e4 to 1e6 points.
// The first bounds take nodes of up to this share of a ball.
constexpr double kCoarseShare = 0.25;
// Each bracket has nodes that are this many times smaller than those of the last.
constexpr std::size_t kRefinement = 8;
// Reading this many points takes no longer than opening their node.
constexpr std::size_t kLargestRun = 128;
// A node takes as long as this many points.
constexpr std::size_t kNodeCost = 24;

constexpr auto kFarther = [](const auto& a, const auto& b) { return a.distance2 > b.distance2; };

std::size_t coarsest_node(const WeightedTree& cloud, double weight) {
  if (cloud.tree().dim() > kMaxGridDim) return 0;  // There boxes bracket too loosely to pay.
  const double most = kCoarseShare * weight / cloud.mean_weight();
  std::size_t coarsest = 0;
  for (std::size_t size = kLargestRun; size <= most; size *= kRefinement) coarsest = size;
  return coarsest;
}

}  // namespace

BallSearch::BallSearch(const WeightedTree& cloud, BallRule rule)
    : cloud_(cloud),
      tree_(cloud.tree()),
      rule_(rule),
      coarsest_(coarsest_node(cloud, rule.weight)),
      rim_(cloud) {}

simd::BallSums BallSearch::search(const double* query) {
  cost_ = 0;
  const double bound2 = bound_radius2(query);
  if (bound2 > kMaxDistance2) return {HUGE_VAL, HUGE_VAL};
  simd::Range radii2 = widen({0, bound2}, tree_.dim());
  rim_.start(query, query);
  for (std::size_t size = coarsest_; size >= kLargestRun; size /= kRefinement) {
    refine(radii2, size);
    radii2 = bracket_by_nodes(radii2);
  }
  refine(radii2, kLargestRun);
  return select_points(query, radii2);
}

// From above, by taking light nodes whole in the order of their farthest corners.
double BallSearch::bound_radius2(const double* query) {
  heap_.clear();
  queue(KdTree::kRoot, query);
  double held = 0, distance2 = 0;
  while (held < rule_.quota().enough && !heap_.empty() && distance2 <= kMaxDistance2) {
    std::ranges::pop_heap(heap_, kFarther);
    const Visit visit = heap_.back();
    heap_.pop_back();
    distance2 = visit.distance2;
    held += visit.weight;
    if (visit.weight > 0) continue;
    queue(tree_.node(visit.node).left, query);
    queue(tree_.node(visit.node).right, query);
  }
  return distance2;
}

// A heavy node is due at its nearest corner, to be opened. So is one whose farthest corner overflows.
void BallSearch::queue(KdTree::NodeId id, const double* query) {
  const double weight = cloud_.weight_in(id);
  if (weight == 0) return;
  const KdTree::Node& node = tree_.node(id);
  const auto [near2, far2] = distances2(tree_.low(id), tree_.high(id), query, query, tree_.dim());
  const bool light = node.is_leaf() || weight <= kCoarseShare * rule_.weight;
  if ((light && far2 <= kMaxDistance2) || is_bead(tree_, id, near2)) return push({far2, weight, id});
  if (!node.is_leaf()) return push({near2, 0, id});
  for (Row i = node.begin; i < node.end; ++i) {
    double distance2 = 0;
    for (std::size_t j = 0; j < tree_.dim(); ++j) distance2 += std::pow(tree_.axis(j)[i] - query[j], 2);
    if (cloud_.weight_at(i) > 0) push({distance2, cloud_.weight_at(i), id});
  }
}

void BallSearch::push(const Visit& visit) {
  cost_ += kNodeCost;
  heap_.push_back(visit);
  std::ranges::push_heap(heap_, kFarther);
}

void BallSearch::refine(simd::Range radii2, std::size_t largest) {
  rim_.refine(radii2, largest);
  cost_ += kNodeCost * rim_.crossed().size();
}

// The radius lies between those that the nodes would give with all their weight at their nearest corners,
// and with all of it at their farthest.
simd::Range BallSearch::bracket_by_nodes(simd::Range radii2) {
  const std::span<const Rim::Node> nodes = rim_.crossed();
  scratch_.reserve(5, nodes.size());
  double *nearest = scratch_[0], *farthest = scratch_[1], *weights = scratch_[2], total = 0;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    nearest[i] = std::max(nodes[i].distances2.low, radii2.low);
    farthest[i] = std::min(nodes[i].distances2.high, radii2.high);
    weights[i] = cloud_.weight_in(nodes[i].id);
    total += weights[i];
  }
  const simd::Quota quota = rule_.quota().less(rim_.inside_weight());
  const auto radius2 = [&](const double* corners) {
    return kernels_.select({corners, weights, nodes.size(), total / nodes.size()}, quota, radii2, scratch_[3])
        .radius2;
  };
  return widen({radius2(nearest), radius2(farthest)}, tree_.dim());
}

simd::BallSums BallSearch::select_points(const double* query, simd::Range radii2) {
  cost_ += rim_.points();
  runs_.clear();
  for (const Rim::Node& node : rim_.crossed()) runs_.push_back(rim_.run_of(node));
  scratch_.reserve(4, rim_.points());
  kernels_.measure(cloud_.columns(), runs_.data(), runs_.size(), query, scratch_[0]);
  rim_.copy_weights(scratch_[1]);
  const simd::Candidates candidates{scratch_[0], scratch_[1], rim_.points(), cloud_.mean_weight()};
  simd::BallSums sums =
      kernels_.select(candidates, rule_.quota().less(rim_.inside_weight()), radii2, scratch_[2]);
  if (rule_.needs_moment()) {
    for (const KdTree::NodeId id : rim_.inside()) sums.moment += cloud_.moment_about(id, query);
  }
  return sums;
}

}  // namespace rkpd
