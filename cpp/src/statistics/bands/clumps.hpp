#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "spatial/kd_tree.hpp"

namespace rkpd {

/// A cloud with each leaf of a tree merged into its centre of mass. Points that a filter function cannot tell
/// apart give the same sampling noise as their clump, so a resample's cost does not grow with the cloud.
class Clumps {
 public:
  /// `tree` is over `points`. An empty `mass` is all 1.
  Clumps(Points points, const KdTree& tree, std::span<const double> mass);

  Points points() const { return {coordinates_, dim_}; }
  std::span<const double> mass() const { return mass_; }
  /// Those whose index passes the test.
  Clumps where(const std::function<bool(std::size_t)>& keep) const;

  /// The masses of one bootstrap resample, never all zero. Each row is taken a Poisson number of times.
  std::vector<double> resample(std::uint64_t seed, std::size_t index) const;

 private:
  explicit Clumps(std::size_t dim) : dim_(dim) {}

  std::size_t dim_;
  std::vector<double> coordinates_;
  std::vector<double> mass_;
  std::vector<double> draws_;  // The number of equal draws that would give a clump's mean and variance.
};

/// The number of equal rows that would be as noisy as these weights, which sum to 1.
double effective_rows(std::span<const double> weights);

/// How many times each row was entered: 1, unless the whole cloud is made of copies, which are one draw.
std::size_t copies_of_each_row(Points points);

}  // namespace rkpd
