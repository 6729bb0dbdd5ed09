#pragma once

#include <span>
#include <vector>

#include "density/sums/box.hpp"
#include "density/sums/layers.hpp"
#include "density/sums/node_array.hpp"
#include "density/sums/sources.hpp"
#include "simd/lattice.hpp"

namespace rkpd {

/// Evenly spaced nodes along each axis, numbered from the one at `origin`.
struct Frame {
  Location origin;
  Location step;
};

/// One layer of a kernel sum, held on a dense lattice, at a cost linear in its points and its volume. The
/// object keeps its memory from one sum to the next.
class Lattice {
 public:
  /// Starts a sum of the sources, which lie in `box`. It can then be read once, within reach of that box.
  void spread(const Layer& layer, const KdTree& tree, Sources sources, const Box& box);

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
  void convolve(const Index& first, const Index& shape);
  template <class MakeBand>
  void apply_separable(std::span<const Taps> terms, const Index& shape, const MakeBand& band);

  const Layer* layer_ = nullptr;
  Location origin_{};
  double inverse_step_ = 0;
  NodeArray values_;
  NodeArray image_, spare_, total_;
  std::vector<NodeArray> pieces_;
};

/// What a lattice costs, in nanoseconds on one core. Only the ratios to the direct sums' costs matter.
struct LatticeCosts {
  LatticeCosts(const Layer& layer, std::size_t dim);

  /// To clear it and convolve, for sources in a box and targets in a region, which are `step` apart along
  /// each axis if they are a grid's nodes. It is infinite for a lattice that would outgrow the caches.
  double convolution(const Box& box, const Box& region, const Location& step = {}) const;

  double per_source;
  double per_target;

 private:
  int width_;
  double step_;
  std::size_t terms_;
  std::size_t taps_ = 0;
};

}  // namespace rkpd
