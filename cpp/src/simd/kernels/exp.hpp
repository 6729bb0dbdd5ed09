#pragma once

#include "simd/kernels/vector.hpp"

namespace rkpd::simd {
namespace {

inline constexpr double kLn2 = 0.6931471805599453;

// Taylor degrees whose relative errors are 7e-9 and 9e-15.
inline constexpr int kQuickDegree = 7;
inline constexpr int kPreciseDegree = 11;

template <int kOrder>
inline constexpr double kTaylor = kTaylor<kOrder - 1> * kLn2 / kOrder;
template <>
inline constexpr double kTaylor<0> = 1;

template <int kDegree, int kOrder = 0>
inline Vector taylor_exp2(Vector x) {
  if constexpr (kOrder == kDegree) {
    return broadcast(kTaylor<kOrder>);
  } else {
    return taylor_exp2<kDegree, kOrder + 1>(x) * x + kTaylor<kOrder>;
  }
}

/// 2^x for x <= 0, and no less than 2^-200, which keeps products clear of slow subnormal numbers.
template <int kDegree>
inline Vector exp2(Vector x) {
  x = max(x, broadcast(-200));
  const Vector shifted = x + kRounder;
  const Vector power = taylor_exp2<kDegree>(x - (shifted - kRounder));
  using Bits = std::uint64_t __attribute__((vector_size(sizeof(Vector))));
  return reinterpret_cast<Vector>(reinterpret_cast<Bits>(power) + (reinterpret_cast<Bits>(shifted) << 52));
}

}  // namespace
}  // namespace rkpd::simd
