#pragma once

#include <optional>
#include <span>
#include <vector>

#include "density/kernel.hpp"
#include "density/sums/lattice.hpp"
#include "density/sums/plan.hpp"

namespace rkpd {

/// A tree whose leaves suit sums of this kernel. Throws if the points lie too many bandwidths out.
KdTree summation_tree(Points points, const ScaledKernel& kernel);

/// The map from weights w on the points of one tree to sum_j w_j K(x_i, x_j) at the points of another,
/// both in tree order. It never holds a matrix. Tasks of one scope may share it; it keeps references to the
/// trees.
class KernelSums {
 public:
  KernelSums(const ScaledKernel& kernel, const KdTree& sources, const KdTree& targets);

  const ScaledKernel& kernel() const { return kernel_; }
  const KdTree& tree() const { return sources_; }

  /// Empty weights are all 1.
  Buffer<double> operator()(std::span<const double> weights) const;

  /// Adds the terms of some sources to `sums`, and returns the cost, which falls with their number.
  double add(Sources sources, std::span<double> sums) const;
  /// What `add` would take, in nanoseconds.
  double cost(Sources sources) const;

 private:
  struct PlannedLayer {
    Layer layer;
    std::optional<Planner> planner;  // Absent above the dimensions of a lattice.
  };

  Planner::Costs costs(const Layer& layer, const LatticeCosts& lattice, const Box& box) const;
  Plan plan(const PlannedLayer& planned, Sources sources) const;
  template <class Visit>
  double for_plans(Sources sources, const Visit& visit) const;
  Box region(const Layer& layer, const Box& box) const;

  ScaledKernel kernel_;
  const KdTree& sources_;
  const KdTree& targets_;
  std::vector<PlannedLayer> layers_;
  mutable PerWorker<Lattice> lattices_;
};

/// Values of input rows in tree order, and back. Empty stays empty.
Buffer<double> to_tree_order(const KdTree& tree, std::span<const double> values);
void to_input_order(const KdTree& tree, std::span<const double> values, std::span<double> out);

}  // namespace rkpd
