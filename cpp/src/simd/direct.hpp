#pragma once

#include <cstddef>
#include <cstdint>

#include "simd/dispatch.hpp"

namespace rkpd::simd {

enum class Profile { quick_gaussian, gaussian, matern12, matern32, matern52, radial };

/// A function of the distance r: a polynomial in 2 r / reach - 1 within the reach, and 0 beyond it.
struct Radial {
  const double* coefficients;  ///< By rising power.
  std::size_t size;
  double reach;
};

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

/// A kernel on a cube of grid nodes. Its axes are the last `dim` of four; the others have one node.
struct Stamp {
  int dim;
  int side;        ///< A multiple of 8, up to `kMaxStampSide`.
  double step[4];  ///< In bandwidths, as is the reach.
  Radial radial;   ///< Without coefficients, it is the Gaussian within that reach.
  double* values;
};
inline constexpr int kMaxStampSide = 256;

struct DirectKernels {
  /// Adds the chosen sources to targets begin to end. `scratch` holds `dim * kTargetBlock` values.
  void (*add_pairs)(const PairSum& sum, const std::uint32_t* chosen, std::size_t count, std::size_t begin,
                    std::size_t end, double* scratch);
  /// Copies to `near` the chosen sources within reach of a box, given as its low and then its high corner.
  std::size_t (*select_near)(const PairSum& sum, const double* box, double squared_reach,
                             const std::uint32_t* chosen, std::size_t count, std::uint32_t* near);
  /// `centre` is in bandwidths from the first node.
  void (*add_stamp)(const Stamp& stamp, const double* centre, double weight);

  template <Isa>
  static const DirectKernels& built_for();
};

}  // namespace rkpd::simd
