#pragma once

#include <cstddef>
#include <vector>

#include "simd/ball.hpp"
#include "spatial/ball.hpp"
#include "spatial/rim.hpp"
#include "spatial/scratch.hpp"
#include "spatial/weighted_tree.hpp"

namespace rkpd {

/// Finds one ball at a time, on one thread.
///
/// Ever finer nodes bound the radius ever more closely. The nodes inside count by their moments, so the cost
/// is that of the points near the rim.
class BallSearch {
 public:
  BallSearch(const WeightedTree& cloud, BallRule rule);

  /// Both sums are infinite for a ball so large that they could overflow.
  simd::BallSums search(const double* query);
  /// The time that the last search took, in points read.
  std::size_t cost() const { return cost_; }

 private:
  struct Visit {
    double distance2;
    double weight;  // 0 for a node that is yet to be opened.
    KdTree::NodeId node;
  };

  double bound_radius2(const double* query);
  void queue(KdTree::NodeId id, const double* query);
  void push(const Visit& visit);
  void refine(simd::Range radii2, std::size_t largest);
  simd::Range bracket_by_nodes(simd::Range radii2);
  simd::BallSums select_points(const double* query, simd::Range radii2);

  const WeightedTree& cloud_;
  const KdTree& tree_;
  BallRule rule_;
  std::size_t coarsest_;  // The most points in a node of the first bracket, or 0 if there is none.
  const simd::BallKernels& kernels_ = simd::kernels<simd::BallKernels>();

  std::vector<Visit> heap_;
  Rim rim_;
  std::vector<simd::Run> runs_;
  Scratch scratch_;
  std::size_t cost_ = 0;
};

}  // namespace rkpd
