#pragma once

#include <cstddef>
#include <cstdint>

#include "simd/dispatch.hpp"

namespace rkpd::simd {

/// Consecutive positions in tree order.
struct Run {
  std::uint32_t begin, end;

  [[gnu::always_inline]] std::uint32_t size() const { return end - begin; }
  [[gnu::always_inline]] std::uint32_t middle() const { return begin + size() / 2; }
};

struct TreeNode {
  std::uint32_t begin, end;   ///< Its points, as positions in tree order.
  std::uint32_t left, right;  ///< 0 in a leaf, and otherwise above this node's own id.

  [[gnu::always_inline]] bool is_leaf() const { return left == 0; }
  [[gnu::always_inline]] std::size_t size() const { return end - begin; }
};

/// The passes over coordinates that build a k-d tree.
struct TreeKernels {
  /// The bounding box of `count` >= 1 points whose axes are `stride` apart: the low corner, then the high.
  void (*bound)(const double* axes, std::size_t stride, std::size_t dim, std::size_t count, double* box);
  std::size_t (*count_below)(const double* values, std::size_t count, double limit);

  template <Isa>
  static const TreeKernels& built_for();
};

}  // namespace rkpd::simd
