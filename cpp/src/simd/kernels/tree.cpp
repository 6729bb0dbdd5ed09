#include "simd/tree.hpp"

#include "simd/kernels/vector.hpp"

namespace rkpd::simd {
namespace {

// Nothing is read past the end, where another thread may be writing. The last values repeat instead.
Vector load_last(const double* values, std::size_t count) {
  if (count >= kLanes) return load(values + count - kLanes);
  Vector last = broadcast(values[0]);
  for (std::size_t i = 1; i < count; ++i) last[i] = values[i];
  return last;
}

void bound(const double* axes, std::size_t stride, std::size_t dim, std::size_t count, double* box) {
  for (std::size_t axis = 0; axis < dim; ++axis) {
    const double* values = axes + axis * stride;
    Vector low = load_last(values, count), high = low;
    std::size_t i = 0;
    for (; i + 2 * kLanes < count; i += 2 * kLanes) {
      const Vector a = load(values + i), b = load(values + i + kLanes);
      low = min(low, min(a, b));
      high = max(high, max(a, b));
    }
    if (count > kLanes) {
      const Vector rest = load(values + (i + kLanes < count ? i : 0));
      low = min(low, rest);
      high = max(high, rest);
    }
    box[axis] = least(low);
    box[dim + axis] = greatest(high);
  }
}

std::size_t count_below(const double* values, std::size_t count, double limit) {
  Mask lanes{};
  std::size_t i = 0, below = 0;
  for (; i + kLanes <= count; i += kLanes) lanes -= load(values + i) < limit;
  for (int lane = 0; lane < kLanes; ++lane) below += lanes[lane];
  for (; i < count; ++i) below += values[i] < limit;
  return below;
}

}  // namespace

template <Isa>
const TreeKernels& TreeKernels::built_for() {
  static constexpr TreeKernels kTable{simd::bound, simd::count_below};
  return kTable;
}
template const TreeKernels& TreeKernels::built_for<kIsa>();

}  // namespace rkpd::simd
