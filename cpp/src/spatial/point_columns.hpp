#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "rkpd/points.hpp"
#include "simd/tree.hpp"
#include "support/checks.hpp"

namespace rkpd {

/// A view of points, stored axis by axis beside their input rows, that a k-d tree reorders as it is built.
/// A box is its low corner and then its high one. Each cut writes those of its two halves to `boxes`.
class PointColumns {
 public:
  using Run = simd::Run;

  PointColumns(double* axes, std::size_t stride, std::size_t dim, Row* rows)
      : axes_(axes), stride_(stride), dim_(dim), rows_(rows) {}

  /// Copies the points in, and returns their box.
  std::vector<double> load(Points points) const;

  /// Moves the points whose coordinate j is below `value` to the front, and returns where the others start.
  Row cut_at_value(Run run, std::size_t j, double value, double* boxes) const;
  /// The same halves, in an order that does not depend on the number of threads.
  Row cut_at_value_in_parallel(Run run, std::size_t j, double value, double* boxes) const;
  /// Cuts at `run.middle()`. The halves do not depend on the order of the rows.
  void cut_at_median(Run run, std::size_t j, double* boxes) const;

 private:
  double* axis(std::size_t j) const { return axes_ + j * stride_; }
  std::size_t chunk_size() const;
  template <class Action>
  void for_each_column(const Action& action) const;
  void bound(Run run, double* box) const;
  void widen(double* box, const double* other) const;
  void exchange(std::span<Run> first, std::span<Run> second) const;

  double* axes_;
  std::size_t stride_, dim_;
  Row* rows_;
  const simd::TreeKernels& kernels_ = simd::kernels<simd::TreeKernels>();
};

}  // namespace rkpd
