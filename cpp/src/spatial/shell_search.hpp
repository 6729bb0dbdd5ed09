#pragma once

#include <cstddef>
#include <deque>
#include <span>
#include <vector>

#include "simd/ball.hpp"
#include "simd/shell.hpp"
#include "spatial/ball_search.hpp"
#include "spatial/queries.hpp"
#include "spatial/rim.hpp"
#include "spatial/shell.hpp"
#include "support/pacer.hpp"

namespace rkpd {

/// Finds balls of many points, or of weighted points, on one thread.
///
/// The balls of nearby queries differ only in a thin shell. So the queries are halved again and again, and
/// each half divides its parent's shell into points that are in all of its balls, in none, and in doubt. The
/// first are summed once. Queries that lie too far apart for this are searched alone.
class ShellSearch {
 public:
  ShellSearch(const WeightedTree& cloud, const Queries& queries, BallRule rule, std::span<double> values);

  void search(const Queries::Block& block);

 private:
  void search_alone(const Queries::Block& block);
  bool gather_shell(const Queries::Block& block);
  void descend(const Queries::Block& block, std::size_t depth);
  std::size_t divide_shell(const Queries::Block& block, std::size_t depth);
  void finish_by_packets(const Shell& shell);
  void finish_one_by_one(const Shell& shell);
  void spend(std::size_t points) { pacer_.spend(points * dim_); }

  const WeightedTree& cloud_;
  const Queries& queries_;
  BallRule rule_;
  std::span<double> values_;
  std::size_t dim_;
  const simd::BallKernels& ball_kernels_ = simd::kernels<simd::BallKernels>();
  const simd::ShellKernels& shell_kernels_ = simd::kernels<simd::ShellKernels>();

  BallSearch alone_;
  Rim rim_;
  std::deque<Shell> shells_;  // One for each depth of the descent.
  std::vector<double> box_;
  std::vector<double> known_centre_;  // Of a nearby ball, whose radius bounds that of the next.
  double known_radius2_ = 0;
  Scratch scratch_;
  Packets packets_;
  Pacer<16 * kCheapGrain> pacer_;
};

}  // namespace rkpd
