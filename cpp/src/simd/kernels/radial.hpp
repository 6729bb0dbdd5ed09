#pragma once

#include "simd/radial.hpp"

#include "simd/kernels/vector.hpp"

namespace rkpd::simd {
namespace {

// Replaces squared distances by the function's values. Many at once keep the arithmetic units busy.
template <int kCount>
[[gnu::always_inline]] inline void apply_radial(const Radial& radial, Vector* values) {
  const double scale = 4 / (radial.reach * radial.reach);
  Vector t[kCount], total[kCount];
#pragma GCC unroll 8
  for (int i = 0; i < kCount; ++i) {
    t[i] = sqrt(min(values[i] * scale, broadcast(4))) - 1;
    total[i] = broadcast(radial.coefficients[radial.size - 1]);
  }
  for (std::size_t power = radial.size - 1; power-- > 0;) {
#pragma GCC unroll 8
    for (int i = 0; i < kCount; ++i) total[i] = total[i] * t[i] + radial.coefficients[power];
  }
#pragma GCC unroll 8
  for (int i = 0; i < kCount; ++i) values[i] = t[i] < 1 ? total[i] : Vector{};
}

}  // namespace
}  // namespace rkpd::simd
