#pragma once

#include <cstddef>
#include <cstdint>

#include "simd/dispatch.hpp"
#include "simd/radial.hpp"

namespace rkpd::simd {

enum class Profile { quick_gaussian, gaussian, matern12, matern32, matern52, radial };

/// Targets are summed this many at a time, at most.
inline constexpr std::size_t kTargetBlock = 32;

struct PairSum {
  Profile profile;
  Radial radial;
  std::size_t dim;
  double unit;            ///< A power of two, so that it scales coordinates exactly.
  double bandwidth;       ///< Already times `unit`.
  const double* sources;  ///< Rows of `dim` coordinates times `unit`, and then a weight.
  const double* targets;  ///< Axis by axis, `target_stride` apart.
  std::size_t target_stride;
  double* sums;  ///< One for each target.
};

struct DirectKernels {
  /// Adds the chosen sources to targets begin to end. `scratch` holds `dim * kTargetBlock` values.
  void (*add_pairs)(const PairSum& sum, const std::uint32_t* chosen, std::size_t count, std::size_t begin,
                    std::size_t end, double* scratch);
  /// Copies to `near` the chosen sources within reach of a box, given as its low and then its high corner.
  std::size_t (*select_near)(const PairSum& sum, const double* box, double squared_reach,
                             const std::uint32_t* chosen, std::size_t count, std::uint32_t* near);

  template <Isa>
  static const DirectKernels& built_for();
};

}  // namespace rkpd::simd
