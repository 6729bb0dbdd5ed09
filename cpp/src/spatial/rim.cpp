#include "spatial/rim.hpp"

#include <algorithm>

#include "spatial/distance_bounds.hpp"

namespace rkpd {

void Rim::start(const double* low, const double* high) {
  low_ = low;
  high_ = high;
  crossed_.assign(1, node_of(KdTree::kRoot));
  inside_.clear();
  inside_weight_ = 0;
}

bool Rim::refine(simd::Range radii2, std::size_t largest, std::size_t budget) {
  radii2_ = radii2;
  largest_ = largest;
  budget_ = budget;
  points_ = 0;
  coarser_.swap(crossed_);
  crossed_.clear();
  for (const Node& node : coarser_) visit(node);
  return points_ <= budget_;
}

void Rim::copy_weights(double* weights) const {
  const double* own = cloud_.columns().weights;
  for (const Node& node : crossed_) {
    const simd::Run run = run_of(node);
    if (node.is_bead) {
      *weights++ = cloud_.weight_in(node.id);
    } else {
      weights =
          own ? std::copy_n(own + run.begin, run.size(), weights) : std::fill_n(weights, run.size(), 1.0);
    }
  }
}

inline Rim::Node Rim::node_of(KdTree::NodeId id) const {
  return {distances2(tree_.low(id), tree_.high(id), low_, high_, tree_.dim()), id, false};
}

void Rim::visit(const Node& node) {
  const auto [near2, far2] = node.distances2;
  if (near2 > radii2_.high || points_ > budget_) return;
  const double weight = cloud_.weight_in(node.id);
  if (weight == 0) return;
  const KdTree::Node& own = tree_.node(node.id);
  if (far2 < radii2_.low) {
    inside_.push_back(node.id);
    inside_weight_ += weight;
  } else if (own.size() <= largest_ || own.is_leaf()) {
    crossed_.push_back({{near2, far2}, node.id, false});
    points_ += own.size();
  } else if (is_bead(tree_, node.id, near2)) {
    crossed_.push_back({{near2, far2}, node.id, true});
    ++points_;
  } else {
    const Node left = node_of(own.left), right = node_of(own.right);
    visit(left);
    visit(right);
  }
}

}  // namespace rkpd
