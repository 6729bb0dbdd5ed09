#pragma once

#include <cstddef>
#include <deque>
#include <span>
#include <vector>

#include "simd/nearest.hpp"
#include "spatial/neighbours.hpp"
#include "spatial/queries.hpp"

namespace rkpd {

/// Finds balls of many points, or of weighted points, on one thread.
///
/// The balls of nearby queries differ only in a thin shell. So the queries are halved again and again, and
/// each half sorts its parent's shell into points that are in all of its balls, in none, and in doubt. The
/// first are summed once. A query then costs about the points on its ball's rim, not those inside.
class ShellSearch {
 public:
  ShellSearch(const Neighbours& neighbours, const Queries& queries, double weight, Ball ball,
              std::span<double> values);

  void search(const Queries::Block& block);

 private:
  // Weighted sums over the points that are in every ball, about one of them so that little cancels.
  struct Core {
    double weight = 0, second_moment = 0;
    std::vector<double> origin, first_moment;
  };

  struct Shell {
    Buffer<double> columns;  // Each axis, then the weights.
    std::size_t count = 0, stride = 0;
    Core core;
  };

  struct Reach {
    double radius;
    std::size_t cost;  // Of finding this one ball alone, in candidate points.
  };

  struct Visit {
    double distance2, weight;  // The weight is 0 until the node is known to lie within the distance.
    KdTree::NodeId node;
    Row points;
  };

  Reach reach(const double* centre);
  void open(KdTree::NodeId id, const double* centre);
  bool list_nodes(KdTree::NodeId id, double limit2, std::size_t& budget);
  void gather(double limit2);
  Shell& shell_at(std::size_t depth, std::size_t capacity);
  simd::Columns columns_of(const Shell& shell) const;

  void descend(const Queries::Block& block, std::size_t depth);
  void sort_shell(std::size_t depth);
  void add_to_core(const Shell& from, std::span<const Row> positions, Core& core) const;
  void finish(const Queries::Block& block, const Shell& shell);

  const Neighbours& neighbours_;
  const KdTree& tree_;
  const Queries& queries_;
  std::size_t dim_;
  double weight_, enough_;
  Ball ball_;
  std::span<double> values_;
  const simd::NearestKernels& kernels_ = simd::kernels<simd::NearestKernels>();

  std::vector<double> box_, centre_;
  std::vector<Visit> heap_;
  std::vector<KdTree::NodeId> nodes_;
  std::deque<Shell> shells_;
  Buffer<double> scratch_;
  Buffer<Row> positions_;
  Packets packets_;
  std::size_t work_ = 0;
};

}  // namespace rkpd
