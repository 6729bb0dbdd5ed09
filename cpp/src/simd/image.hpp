#pragma once

#include <cstddef>

#include "simd/dispatch.hpp"

namespace rkpd::simd {

/// The arithmetic of persistence images: Gaussians integrated over pixels are outer products.
struct ImageKernels {
  /// The normal tail beyond this many deviations, 1e-17, counts as 0.
  static constexpr double kReach = 8.5;
  /// Within reach, the tail at z is the 16th power of a polynomial in 2 z / kReach - 1, good to 1e-14.
  static constexpr int kTailTerms = 28;
  static constexpr int kTailSquarings = 4;
  /// Rows are padded to a multiple of this, and their number to a multiple of kRowGroup.
  static constexpr std::size_t kPadding = 8;
  static constexpr std::size_t kRowGroup = 4;

  struct Axis {
    double lower, step, sigma;
    std::size_t stride;  ///< More than the number of pixels, and padded.
  };

  /// masses[bar * stride + pixel] = weight * the Gaussian's mass in that pixel. `tail` is the polynomial.
  /// `bars` is a multiple of kRowGroup, and `masses` has kPadding spare values at its end.
  void (*integrate)(const double* centres, const double* weights, std::size_t bars, const Axis& axis,
                    const double* tail, double* masses);

  /// image[row * y_stride + column] += the sum over bars of x[bar * x_stride + row] * y[bar * y_stride +
  /// column].
  void (*add_products)(const double* x, std::size_t x_stride, const double* y, std::size_t y_stride,
                       std::size_t bars, std::size_t rows, double* image);

  template <Isa>
  static const ImageKernels& built_for();
};

}  // namespace rkpd::simd
