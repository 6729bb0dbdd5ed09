#pragma once

#include <cstddef>

#include "simd/dispatch.hpp"
#include "simd/nearest.hpp"
#include "simd/tree.hpp"

namespace rkpd::simd {

/// A closed range.
struct Range {
  double low, high;
};

/// The weight that a ball is to hold. It is complete at `enough`, which is less by a margin for rounding.
struct Quota {
  double weight, enough;

  [[gnu::always_inline]] Quota less(double held) const { return {weight - held, enough - held}; }
};

/// The largest squared distance in a ball, and the weighted sum of them all.
struct BallSums {
  double radius2, moment;
};

/// Points as one query sees them. Both arrays end in a packet of padding.
struct Candidates {
  const double *distances2, *weights;
  std::size_t count;
  double usual_weight;  ///< Of one point. It bears only on the speed.
};

/// The ball of one query, with a point in each lane.
struct BallKernels {
  /// Writes the squared distances of the runs' points side by side, and may overwrite a packet more.
  void (*measure)(const Columns& points, const Run* runs, std::size_t run_count, const double* query,
                  double* distances2);
  /// The nearest candidates that meet the quota. Their squared radius must lie in `band`, which is finite.
  /// `scratch` holds 2 * (count + kPacket) doubles.
  BallSums (*select)(const Candidates& candidates, Quota quota, Range band, double* scratch);

  template <Isa>
  static const BallKernels& built_for();
};

}  // namespace rkpd::simd
