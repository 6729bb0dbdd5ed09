#pragma once

#include <span>
#include <vector>

#include "density/kernel.hpp"
#include "density/sums/band.hpp"
#include "density/sums/box.hpp"
#include "density/sums/sources.hpp"
#include "density/sums/window.hpp"
#include "simd/lattice.hpp"

namespace rkpd {

/// Evenly spaced nodes along each axis, numbered from the one at `origin`.
struct Frame {
  Location origin;
  Location step;
};

/// A sum of Gaussians held on a dense lattice, at a cost linear in its points and its volume. The object
/// keeps its memory from one sum to the next.
class Lattice {
 public:
  /// Starts a sum of the sources, which lie in `box`. It can then be read once, within `reach` of that box.
  void spread(const GaussianTerm& term, double reach, const KdTree& tree, Sources sources, const Box& box);

  /// Adds the sum to the targets in a region.
  void interpolate(const Box& region, const KdTree& targets, std::span<double> sums);

  /// The sum at a box of a frame's nodes.
  NodeView resample(const Frame& frame, const Index& first, const Index& shape);

 private:
  double place(std::size_t axis, double coordinate) const {
    return (coordinate - origin_[axis]) * inverse_step_;
  }
  void cover(const Box& box, Index& first, Index& shape) const;
  simd::LatticeView view(NodeArray& array) const;
  void spread_into(NodeArray& array, const KdTree& tree, Sources sources, const Box& box) const;
  void convolve(const Box& region);

  const Window* window_ = nullptr;
  Location origin_{};
  double inverse_step_ = 0;
  double weight_ = 0;
  NodeArray values_;
  NodeArray spare_;
  std::vector<NodeArray> pieces_;
};

/// What a lattice costs, in nanoseconds on one core. Only the ratios to the direct sums' costs matter.
struct LatticeCosts {
  LatticeCosts(const ScaledKernel& kernel, std::size_t dim);

  /// To clear it and convolve. It is infinite for a lattice that would outgrow the caches.
  double convolution(const Box& box, const Box& region) const;

  double per_source;
  double per_target;

 private:
  const Window& window_;
  double step_;
};

}  // namespace rkpd
