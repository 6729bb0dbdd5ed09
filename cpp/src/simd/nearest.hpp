#pragma once

#include <cstddef>

#include "simd/dispatch.hpp"
#include "simd/tree.hpp"

namespace rkpd::simd {

/// Queries are searched this many at a time, one in each lane. A packet holds them axis by axis.
inline constexpr std::size_t kPacket = 8;

/// Points whose axes are `stride` apart. Each axis, and the weights, end in at least a packet of padding.
struct Columns {
  const double* axes;
  std::size_t stride, dim, count;
  const double* weights;  ///< Null if all are 1.
};

struct TreeView {
  Columns points;
  const TreeNode* nodes;
  const double* boxes;
};

/// For each query of a packet, of the nearest points that make up a given weight:
struct Balls {
  double radius2[kPacket];  ///< the largest squared distance,
  double moment[kPacket];   ///< and the weighted sum of squared distances.
};

/// The balls of a packet of queries, where each holds few points.
struct NearestKernels {
  /// Each point weighs 1, and `weight` may have a fraction. `scratch` holds ceil(weight) packets of doubles.
  Balls (*search_tree)(const TreeView& tree, const double* packet, double weight, double* scratch);

  template <Isa>
  static const NearestKernels& built_for();
};

}  // namespace rkpd::simd
