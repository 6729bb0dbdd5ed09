#include "spatial/weighted_tree.hpp"

#include <algorithm>

#include "support/arrays.hpp"
#include "support/parallel.hpp"

namespace rkpd {

WeightedTree::WeightedTree(Points points, std::size_t leaf_size)
    : tree_(std::make_shared<KdTree>(points, leaf_size)) {}

WeightedTree::WeightedTree(const WeightedTree& other, std::span<const double> weights)
    : tree_(other.tree_), moments_(tree_->node_count()), means_(tree_->node_count() * tree_->dim()) {
  if (std::ranges::any_of(weights, [](double weight) { return weight != 1; })) {
    weights_.resize(tree_->stride());
    for_each_index(tree_->size(), [&](std::size_t i) { weights_[i] = weights[tree_->rows()[i]]; });
    std::fill(weights_.end() - KdTree::kPadding, weights_.end(), 0.0);
  }
  const std::span<const KdTree::NodeId> leaves = tree_->leaves();
  const std::size_t grain = kCheapGrain / (kLeafSize * tree_->dim()) + 1;
  parallel_for(leaves.size(), grain, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) sum_node(leaves[i]);
  });
  for (KdTree::NodeId id = tree_->node_count(); id-- > 0;) {
    if (id % grain == 0) checkpoint();
    if (!tree_->node(id).is_leaf()) sum_node(id);
  }
}

// From its points if it is a leaf, and otherwise from its children.
void WeightedTree::sum_node(KdTree::NodeId id) {
  const KdTree::Node& node = tree_->node(id);
  const double* corner = tree_->low(id);
  const std::span<double> own_mean(&means_[id * tree_->dim()], tree_->dim());
  std::ranges::fill(own_mean, 0.0);
  Moments sum;
  if (node.is_leaf()) {
    for (Row i = node.begin; i < node.end; ++i) {
      if (weight_at(i) == 0) continue;
      sum.pool(own_mean, {weight_at(i)}, [&](std::size_t j) { return tree_->axis(j)[i] - corner[j]; });
    }
  } else {
    for (const KdTree::NodeId child : {node.left, node.right}) {
      if (moments_[child].weight == 0) continue;
      sum.pool(own_mean, moments_[child], [&](std::size_t j) { return mean(child, j, corner[j]); });
    }
  }
  moments_[id] = sum;
}

Buffer<double> WeightedTree::weights_in_input_order() const {
  Buffer<double> weights(tree_->size());
  for_each_index(weights.size(), [&](std::size_t i) { weights[tree_->rows()[i]] = weight_at(i); });
  return weights;
}

simd::Columns WeightedTree::columns() const {
  return {tree_->axis(0), tree_->stride(), tree_->dim(), tree_->size(),
          has_unit_weights() ? nullptr : weights_.data()};
}

}  // namespace rkpd
