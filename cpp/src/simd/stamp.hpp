#pragma once

#include "simd/dispatch.hpp"
#include "simd/radial.hpp"

namespace rkpd::simd {

/// A cube of grid nodes, to which points add their kernels one by one. Lengths are in bandwidths.
struct Stamp {
  int dim;
  int side;  ///< A multiple of 8, up to `kMaxStampSide`.
  double step[4];
  Radial radial;  ///< A Gaussian takes only its reach.
  double* values;
};
inline constexpr int kMaxStampSide = 256;

/// `centre` is measured from the first node.
struct StampKernels {
  void (*add_gaussian)(const Stamp& stamp, const double* centre, double weight);
  void (*add_radial)(const Stamp& stamp, const double* centre, double weight);

  template <Isa>
  static const StampKernels& built_for();
};

}  // namespace rkpd::simd
