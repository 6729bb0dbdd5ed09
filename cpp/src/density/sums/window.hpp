#pragma once

#include <vector>

namespace rkpd {

/// A symmetric convolution along one axis, with its centre in the middle.
using Taps = std::vector<double>;

/// Spreading with the window, convolving with the taps and interpolating with the window again gives a
/// Gaussian of one bandwidth.
struct Window {
  int width;                         ///< In nodes.
  int radius;                        ///< The taps run from -radius to radius.
  double step;                       ///< Between nodes, in bandwidths.
  std::vector<double> coefficients;  ///< As `simd::LatticeView::window`.
  Taps taps;

  /// The weights of the `width` nodes for a point `fraction` of the way through its cell.
  void weights(double fraction, double* out) const;
  /// The taps for a Gaussian of one bandwidth or more, with errors below `tol` of its height.
  Taps taps_for(double bandwidths, double tol) const;
};

/// Its error along each axis is 2e-7 of the Gaussian's height, or 1e-13 if `precise`.
const Window& gaussian_window(bool precise);

}  // namespace rkpd
