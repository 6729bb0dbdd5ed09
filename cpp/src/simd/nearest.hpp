#pragma once

#include <cstddef>

#include "simd/dispatch.hpp"
#include "simd/tree.hpp"

namespace rkpd::simd {

/// Queries are searched this many at a time, one in each lane. A packet holds them axis by axis.
inline constexpr std::size_t kPacket = 8;

/// Points whose axes are `stride` apart, each followed by at least a packet of padding.
struct Columns {
  const double* axes;
  std::size_t stride, dim, count;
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

struct Range {
  double low, high;
};

struct NearestKernels {
  /// Each point weighs 1, and `weight` may have a fraction. `scratch` holds ceil(weight) packets of doubles.
  Balls (*search_tree)(const TreeView& tree, const double* packet, double weight, double* scratch);
  /// The weights follow the last axis of `points`. A ball is complete when it holds `enough`, which is
  /// `weight` less a margin for rounding. `scratch` holds a packet of doubles for each point.
  Balls (*search_list)(const Columns& points, const double* packet, double weight, double enough,
                       double* scratch);
  /// Bounds on |x - p|^2 - t(x), for each of at least kPacket points p and all x in a box, where t is the
  /// same for all points. Returns the range of the bounds. Both outputs need a packet of padding.
  Range (*bracket)(const Columns& points, const double* low, const double* high, double* lower,
                   double* upper);

  template <Isa>
  static const NearestKernels& built_for();
};

}  // namespace rkpd::simd
