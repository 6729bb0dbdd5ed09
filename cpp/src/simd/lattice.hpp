#pragma once

#include <cstddef>
#include <cstdint>

#include "simd/dispatch.hpp"

namespace rkpd::simd {

/// The widths of the two windows, in nodes, and the degrees of the polynomials that give their weights.
inline constexpr int kNarrow = 8;
inline constexpr int kWide = 16;
constexpr int window_degree(int width) { return width == kNarrow ? 7 : 10; }

/// A point at x lies in cell floor((x - origin) * inverse_step), and touches `width` nodes from that number
/// on.
struct LatticeView {
  int dim;
  int width;
  /// Row p holds the coefficients of t^p for each node, with t the place in the cell, from -1/2 to 1/2.
  /// It is symmetric: node i at t has the weight of the last but i at -t.
  const double* window;
  double inverse_step;
  double origin[4];
  std::int64_t first[4];  ///< The number of the first node that `values` holds.
  std::int64_t shape[4];
  std::int64_t stride[4];
  double* values;
};

/// c = a b. The columns are a multiple of `kProductColumns`.
struct Product {
  std::size_t rows, columns, depth;
  const double* a;
  std::size_t a_row_stride, a_depth_stride;
  const double* b;
  std::size_t b_stride;
  double* c;
  std::size_t c_stride;
};
inline constexpr std::size_t kProductRows = 4;
inline constexpr std::size_t kProductColumns = 8;

/// Points are given axis by axis, `stride` apart, and can be read a vector past their end.
struct LatticeKernels {
  /// The lattice must hold every node that the points touch, and have room for a vector past its end.
  void (*spread)(const LatticeView& lattice, const double* points, std::size_t stride,
                 const std::uint32_t* positions, const double* weights, std::size_t count);
  /// Adds to sums[begin] ... sums[end - 1], skipping the points that the lattice does not cover.
  void (*interpolate)(const LatticeView& lattice, const double* points, std::size_t stride, std::size_t begin,
                      std::size_t end, double* sums);
  void (*multiply)(const Product& product);

  template <Isa>
  static const LatticeKernels& built_for();
};

}  // namespace rkpd::simd
