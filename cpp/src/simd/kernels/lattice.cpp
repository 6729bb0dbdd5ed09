#include "simd/lattice.hpp"

#include "simd/kernels/vector.hpp"

namespace rkpd::simd {
namespace {

constexpr std::size_t kBatch = 32;

// One axis of a window, between zeros.
template <int kWidth>
struct Weights {
  alignas(64) double padded[kWidth + 2 * kLanes];

  double* values() { return padded + kLanes; }
  const double* values() const { return padded + kLanes; }
};

// The windows of a batch of points. Computing them ahead keeps their long chains of dependent steps out of
// the loops over the lattice.
template <int kDim, int kWidth>
struct Windows {
  static constexpr int kVectors = kWidth / kLanes;
  Weights<kWidth> weights[kBatch][kDim];
  double* corner[kBatch];  // Null outside the lattice.

  void place(const LatticeView& lattice, const double* point, std::size_t stride, std::size_t slot) {
    std::int64_t offset = 0;
    corner[slot] = nullptr;
#pragma GCC unroll 4
    for (int axis = 0; axis < kDim; ++axis) {
      const double place = (point[axis * stride] - lattice.origin[axis]) * lattice.inverse_step;
      if (!(place >= 0 && place < 1e18)) return;
      const auto cell = static_cast<std::int64_t>(place);
      const std::int64_t node = cell - lattice.first[axis];
      if (node < 0 || node + kWidth > lattice.shape[axis]) return;
      offset += node * lattice.stride[axis];
      const Vector t = broadcast(place - static_cast<double>(cell) - 0.5);
#pragma GCC unroll 8
      for (int v = 0; v < kVectors; ++v)
        store(weights[slot][axis].values() + v * kLanes, polynomial(lattice.window + v * kLanes, t));
    }
    corner[slot] = lattice.values + offset;
  }

  static Vector polynomial(const double* coefficients, Vector t) {
    Vector value = load(coefficients + window_degree(kWidth) * kWidth);
#pragma GCC unroll 16
    for (int power = window_degree(kWidth) - 1; power >= 0; --power)
      value = value * t + load(coefficients + power * kWidth);
    return value;
  }
};

template <int kVectors>
struct Line {
  Vector parts[kVectors];
};

// Adds the outer product of `line` with the windows of the `kAxes` axes before it.
template <int kAxes, int kWidth, int kVectors>
[[gnu::always_inline]] inline void add_outer(double* corner, const std::int64_t* stride,
                                             const Weights<kWidth>* weights, const Line<kVectors>& line,
                                             double scale) {
  if constexpr (kAxes == 0) {
#pragma GCC unroll 9
    for (int v = 0; v < kVectors; ++v)
      store(corner + v * kLanes, load(corner + v * kLanes) + scale * line.parts[v]);
  } else if constexpr (kAxes == 1) {
    Line<kVectors> scaled;
#pragma GCC unroll 9
    for (int v = 0; v < kVectors; ++v) scaled.parts[v] = scale * line.parts[v];
#pragma GCC unroll 8
    for (int i = 0; i < kWidth; ++i)
      add_outer<0>(corner + i * stride[0], stride, weights, scaled, weights->values()[i]);
  } else {
#pragma GCC unroll 1
    for (int i = 0; i < kWidth; ++i)
      add_outer<kAxes - 1>(corner + i * stride[0], stride + 1, weights + 1, line,
                           scale * weights->values()[i]);
  }
}

// The weighted sum over the `kAxes` axes before the last.
template <int kAxes, int kWidth>
[[gnu::always_inline]] inline Line<kWidth / kLanes> contract(const double* corner, const std::int64_t* stride,
                                                             const Weights<kWidth>* weights) {
  Line<kWidth / kLanes> total{};
  if constexpr (kAxes == 0) {
#pragma GCC unroll 8
    for (int v = 0; v < kWidth / kLanes; ++v) total.parts[v] = load(corner + v * kLanes);
  } else {
    for (int i = 0; i < kWidth; ++i) {
      const auto line = contract<kAxes - 1, kWidth>(corner + i * stride[0], stride + 1, weights + 1);
#pragma GCC unroll 8
      for (int v = 0; v < kWidth / kLanes; ++v) total.parts[v] += weights->values()[i] * line.parts[v];
    }
  }
  return total;
}

template <int kDim, int kWidth>
struct Shaped {
  static void spread(const LatticeView& view, const double* points, std::size_t stride,
                     const std::uint32_t* positions, const double* weights, std::size_t count) {
    const LatticeView lattice = view;  // A local copy cannot alias the stores.
    Windows<kDim, kWidth> windows{};
    for (std::size_t begin = 0; begin < count; begin += kBatch) {
      const std::size_t size = count - begin < kBatch ? count - begin : kBatch;
      for (std::size_t i = 0; i < size; ++i) windows.place(lattice, points + positions[begin + i], stride, i);
      for (std::size_t i = 0; i < size; ++i) {
        // Neighbouring points write overlapping nodes. Only whole aligned vectors pass straight from one
        // point's stores to the next one's loads, which is worth the extra vector.
        const std::size_t shift = (windows.corner[i] - lattice.values) & (kLanes - 1);
        Line<kWidth / kLanes + 1> line;
#pragma GCC unroll 9
        for (int v = 0; v <= kWidth / kLanes; ++v)
          line.parts[v] = load(windows.weights[i][kDim - 1].values() - shift + v * kLanes);
        add_outer<kDim - 1>(windows.corner[i] - shift, lattice.stride, windows.weights[i], line,
                            weights[begin + i]);
      }
    }
  }

  static void interpolate(const LatticeView& view, const double* points, std::size_t stride,
                          std::size_t begin, std::size_t end, double* sums) {
    const LatticeView lattice = view;
    Windows<kDim, kWidth> windows;
    for (; begin < end; begin += kBatch) {
      const std::size_t size = end - begin < kBatch ? end - begin : kBatch;
      for (std::size_t i = 0; i < size; ++i) windows.place(lattice, points + begin + i, stride, i);
      for (std::size_t i = 0; i < size; ++i) {
        if (!windows.corner[i]) continue;
        const auto line = contract<kDim - 1, kWidth>(windows.corner[i], lattice.stride, windows.weights[i]);
        Vector total{};
#pragma GCC unroll 8
        for (int v = 0; v < kWidth / kLanes; ++v)
          total += line.parts[v] * load(windows.weights[i][kDim - 1].values() + v * kLanes);
        sums[begin + i] += sum(total);
      }
    }
  }
};

template <int kWidth, class Action>
void with_dim(int dim, const Action& action) {
  if (dim == 1) action(Shaped<1, kWidth>{});
  if (dim == 2) action(Shaped<2, kWidth>{});
  if (dim == 3) action(Shaped<3, kWidth>{});
  if (dim == 4) action(Shaped<4, kWidth>{});
}

template <class Action>
void with_shape(const LatticeView& lattice, const Action& action) {
  lattice.width == kNarrow ? with_dim<kNarrow>(lattice.dim, action) : with_dim<kWide>(lattice.dim, action);
}

void spread(const LatticeView& lattice, const double* points, std::size_t stride,
            const std::uint32_t* positions, const double* weights, std::size_t count) {
  with_shape(lattice,
             [&](auto shaped) { shaped.spread(lattice, points, stride, positions, weights, count); });
}

void interpolate(const LatticeView& lattice, const double* points, std::size_t stride, std::size_t begin,
                 std::size_t end, double* sums) {
  with_shape(lattice, [&](auto shaped) { shaped.interpolate(lattice, points, stride, begin, end, sums); });
}

template <int kRows>
void multiply_rows(const Product product, std::size_t row) {
  constexpr int kVectors = kProductColumns / kLanes;
  for (std::size_t column = 0; column < product.columns; column += kProductColumns) {
    const double* a = product.a + row * product.a_row_stride;
    const double* b = product.b + column;
    Vector total[kRows][kVectors] = {};
    for (std::size_t k = 0; k < product.depth; ++k) {
#pragma GCC unroll 4
      for (int r = 0; r < kRows; ++r) {
        const double factor = a[r * product.a_row_stride + k * product.a_depth_stride];
#pragma GCC unroll 4
        for (int v = 0; v < kVectors; ++v)
          total[r][v] += factor * load(b + k * product.b_stride + v * kLanes);
      }
    }
#pragma GCC unroll 4
    for (int r = 0; r < kRows; ++r) {
#pragma GCC unroll 4
      for (int v = 0; v < kVectors; ++v)
        store(product.c + (row + r) * product.c_stride + column + v * kLanes, total[r][v]);
    }
  }
}

void multiply(const Product& product) {
  std::size_t row = 0;
  for (; row + kProductRows <= product.rows; row += kProductRows) multiply_rows<kProductRows>(product, row);
  for (; row < product.rows; ++row) multiply_rows<1>(product, row);
}

}  // namespace

template <Isa>
const LatticeKernels& LatticeKernels::built_for() {
  static constexpr LatticeKernels kTable{simd::spread, simd::interpolate, simd::multiply};
  return kTable;
}
template const LatticeKernels& LatticeKernels::built_for<kIsa>();

}  // namespace rkpd::simd
