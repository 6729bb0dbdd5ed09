#pragma once

#include <vector>

#include "density/kernel.hpp"
#include "density/sums/window.hpp"
#include "simd/radial.hpp"

namespace rkpd {

/// The Gaussians of a kernel that share one lattice. The Gaussian kernel is one layer. A Matern kernel has
/// one for each halving of the width, and a source passes through them in turn: it goes on their lattices for
/// as long as it is crowded, and then all that is left of its kernel is summed directly.
struct Layer {
  /// Layer 0 is the widest. There are `count` sources in `dim` dimensions.
  Layer(const ScaledKernel& whole, std::size_t index, std::size_t dim, std::size_t count);

  ScaledKernel kernel;  ///< The whole kernel.
  bool first;
  bool last = true;
  double reach;  ///< Of this layer and all later ones.

  const Window* window = nullptr;
  double step = 0;         ///< Between the lattice's nodes.
  std::vector<Taps> taps;  ///< For each Gaussian, along any axis.

  /// The sum of this layer and all later ones, as `simd::Radial`. It is empty for the Gaussian kernel.
  std::vector<double> rest;

  /// `rest`, for lengths times `unit`.
  simd::Radial radial(double unit) const { return {rest.data(), rest.size(), reach * unit}; }
};

}  // namespace rkpd
