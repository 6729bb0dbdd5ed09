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

// Where a batch of points lie on the lattice.
template <int kDim, int kWidth>
struct Places {
  alignas(64) double t[kDim][kBatch];       // The place in the cell, from -1/2 to 1/2.
  alignas(64) std::int64_t offset[kBatch];  // Of the first node, or -1 outside the lattice.

  // coordinates(axis, i) is the vector that starts at the batch's point i.
  template <class Coordinates>
  void locate(const LatticeView& lattice, std::size_t size, const Coordinates& coordinates) {
    for (std::size_t i = 0; i < size; i += kLanes) {
      Vector total{};
      Mask inside = ~Mask{};
#pragma GCC unroll 4
      for (int axis = 0; axis < kDim; ++axis) {
        const Vector place = (coordinates(axis, i) - lattice.origin[axis]) * lattice.inverse_step;
        const Vector nearest = (place + kRounder) - kRounder, cell = nearest > place ? nearest - 1 : nearest;
        const Vector node = cell - static_cast<double>(lattice.first[axis]);
        inside &= (node >= 0) & (node <= static_cast<double>(lattice.shape[axis] - kWidth));
        total += node * static_cast<double>(lattice.stride[axis]);
        store(t[axis] + i, place - cell - 0.5);
      }
      const Mask whole = reinterpret_cast<Mask>((inside ? total : broadcast(-1)) + kRounder) -
                         reinterpret_cast<Mask>(broadcast(kRounder));
      __builtin_memcpy(offset + i, &whole, sizeof whole);
    }
  }
};

inline Vector reversed(Vector value) {
  Vector result;
  for (int lane = 0; lane < kLanes; ++lane) result[lane] = value[kLanes - 1 - lane];
  return result;
}

// The windows of a batch of points. Computing them ahead keeps their long chains of dependent steps out of
// the loops over the lattice.
template <int kDim, int kWidth>
struct Windows : Places<kDim, kWidth> {
  Weights<kWidth> weights[kBatch][kDim];

  // The window is symmetric, so its even and odd powers give both of its halves.
  void weigh(const LatticeView& lattice, std::size_t size) {
    constexpr int kDegree = window_degree(kWidth);
    for (int node = 0; node < kWidth / 2; node += kLanes) {
      Vector coefficients[kDegree + 1];
      for (int power = 0; power <= kDegree; ++power)
        coefficients[power] = load(lattice.window + power * kWidth + node);
      for (std::size_t i = 0; i < size; ++i) {
#pragma GCC unroll 4
        for (int axis = 0; axis < kDim; ++axis) {
          const Vector place = broadcast(this->t[axis][i]), square = place * place;
          Vector parts[2];
#pragma GCC unroll 16
          for (int power = kDegree; power >= 0; --power)
            parts[power % 2] =
                power + 2 > kDegree ? coefficients[power] : parts[power % 2] * square + coefficients[power];
          double* values = weights[i][axis].values();
          store(values + node, parts[0] + place * parts[1]);
          if (kWidth > kLanes) store(values + kWidth - kLanes - node, reversed(parts[0] - place * parts[1]));
        }
      }
    }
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
      windows.locate(lattice, size, [&](int axis, std::size_t i) {
        Vector coordinates;
        for (std::size_t lane = 0; lane < kLanes; ++lane)
          coordinates[lane] = points[axis * stride + positions[begin + (i + lane < size ? i + lane : i)]];
        return coordinates;
      });
      windows.weigh(lattice, size);
      for (std::size_t i = 0; i < size; ++i) {
        // Neighbouring points write overlapping nodes. Only whole aligned vectors pass straight from one
        // point's stores to the next one's loads, which is worth the extra vector.
        const std::size_t shift = windows.offset[i] & (kLanes - 1);
        Line<kWidth / kLanes + 1> line;
#pragma GCC unroll 9
        for (int v = 0; v <= kWidth / kLanes; ++v)
          line.parts[v] = load(windows.weights[i][kDim - 1].values() - shift + v * kLanes);
        add_outer<kDim - 1>(lattice.values + windows.offset[i] - shift, lattice.stride, windows.weights[i],
                            line, weights[begin + i]);
      }
    }
  }

  static void interpolate(const LatticeView& view, const double* points, std::size_t stride,
                          std::size_t begin, std::size_t end, double* sums) {
    const LatticeView lattice = view;
    Windows<kDim, kWidth> windows;
    for (; begin < end; begin += kBatch) {
      const std::size_t size = end - begin < kBatch ? end - begin : kBatch;
      windows.locate(lattice, size,
                     [&](int axis, std::size_t i) { return load(points + axis * stride + begin + i); });
      windows.weigh(lattice, size);
      for (std::size_t i = 0; i < size; ++i) {
        if (windows.offset[i] < 0) continue;
        const auto line = contract<kDim - 1, kWidth>(lattice.values + windows.offset[i], lattice.stride,
                                                     windows.weights[i]);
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
