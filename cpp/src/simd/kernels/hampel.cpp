#include "simd/hampel.hpp"

#include "simd/kernels/vector.hpp"

namespace rkpd::simd {
namespace {

double reweigh(const HampelShape& shape, double norm, double per_count, const double* counts,
               const double* applied, double* wanted, std::size_t size) {
  const HampelShape knots = shape;
  Vector moves{};
  std::size_t i = 0;
  for (; i + kLanes <= size; i += kLanes) {
    const Vector excess = norm - per_count * load(counts + i);
    const Vector weight =
        hampel_weight(knots, excess, sqrt(max(1 + excess, broadcast(kLeastSquaredResidual))));
    store(wanted + i, weight);
    moves = max(moves, max(weight - load(applied + i), load(applied + i) - weight));
  }
  double largest = greatest(moves);
  for (; i < size; ++i) {
    const double excess = norm - per_count * counts[i];
    wanted[i] =
        hampel_weight(knots, excess, __builtin_sqrt(__builtin_fmax(1 + excess, kLeastSquaredResidual)));
    largest = __builtin_fmax(largest, __builtin_fabs(wanted[i] - applied[i]));
  }
  return largest;
}

}  // namespace

template <Isa>
const HampelKernels& HampelKernels::built_for() {
  static constexpr HampelKernels kTable{simd::reweigh};
  return kTable;
}
template const HampelKernels& HampelKernels::built_for<kIsa>();

}  // namespace rkpd::simd
