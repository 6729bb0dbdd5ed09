#pragma once

#include <cstddef>

#include "simd/ball.hpp"
#include "simd/dispatch.hpp"
#include "simd/nearest.hpp"

namespace rkpd::simd {

/// A shell's points, as the balls about all places in a box divide them. Those in no ball are dropped.
struct Division {
  double* doubtful;    ///< The axes and then the weights of the points in some balls, `stride` apart.
  std::size_t stride;  ///< At least a packet more than the shell's points.
  double* insiders;    ///< The positions of the points in every ball, with as much room.
  std::size_t doubtful_count = 0, insider_count = 0;
};

/// Passes over a shell: points of positive weight, among which the rims of some balls lie.
struct ShellKernels {
  /// For balls that hold `enough` of the shell's weight. The box is its low corner and then its high one.
  /// `scratch` holds 2 * division.stride + 3 * dim doubles.
  void (*divide)(const Columns& shell, const double* box, double enough, double* scratch, Division& division);
  /// `scratch` holds a packet of doubles for each point.
  Balls (*search)(const Columns& shell, const double* packet, Quota quota, double* scratch);

  template <Isa>
  static const ShellKernels& built_for();
};

}  // namespace rkpd::simd
