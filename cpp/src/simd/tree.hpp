#pragma once

#include <cstddef>

#include "simd/dispatch.hpp"

namespace rkpd::simd {

/// The passes over coordinates that build a k-d tree.
struct TreeKernels {
  /// The bounding box of `count` >= 1 points whose axes are `stride` apart: the low corner, then the high.
  void (*bound)(const double* axes, std::size_t stride, std::size_t dim, std::size_t count, double* box);
  std::size_t (*count_below)(const double* values, std::size_t count, double limit);

  template <Isa>
  static const TreeKernels& built_for();
};

}  // namespace rkpd::simd
