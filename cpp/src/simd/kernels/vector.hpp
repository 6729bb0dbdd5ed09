#pragma once

// For the files of this folder alone. They use no standard or Eigen templates, and all that they define
// has internal linkage: the linker could otherwise pick a wide copy of a function for baseline code.

#include <cstddef>
#include <cstdint>

#include "simd/dispatch.hpp"

namespace rkpd::simd {
namespace {

inline constexpr Isa kIsa = Isa::RKPD_ISA;
inline constexpr int kLanes = RKPD_LANES;

using Vector = double __attribute__((vector_size(8 * kLanes)));
using Mask = std::int64_t __attribute__((vector_size(8 * kLanes)));

// Adding this rounds to an integer, which lands in the low bits.
inline constexpr double kRounder = 0x1.8p52;

inline Vector load(const double* from) {
  Vector value;
  __builtin_memcpy(&value, from, sizeof value);
  return value;
}

inline void store(double* to, Vector value) { __builtin_memcpy(to, &value, sizeof value); }
inline Vector broadcast(double value) { return value - Vector{}; }
/// 0, 1, 2, ...
inline Vector lane_numbers() {
  Vector numbers{};
  for (int lane = 0; lane < kLanes; ++lane) numbers[lane] = lane;
  return numbers;
}

inline Vector min(Vector a, Vector b) { return a < b ? a : b; }
inline Vector max(Vector a, Vector b) { return a > b ? a : b; }

inline Vector sqrt(Vector value) {
  for (int lane = 0; lane < kLanes; ++lane) value[lane] = __builtin_sqrt(value[lane]);
  return value;
}

inline bool any(Mask mask) {
#if RKPD_LANES == 4 && defined(__AVX__)
  return __builtin_ia32_movmskpd256(reinterpret_cast<Vector>(mask)) != 0;
#else
  std::int64_t all = 0;
  for (int lane = 0; lane < kLanes; ++lane) all |= mask[lane];
  return all != 0;
#endif
}

inline double least(Vector values) {
  double result = values[0];
  for (int lane = 1; lane < kLanes; ++lane) result = values[lane] < result ? values[lane] : result;
  return result;
}

inline double greatest(Vector values) { return -least(-values); }

inline double sum(Vector value) {
  double total = value[0];
  for (int lane = 1; lane < kLanes; ++lane) total += value[lane];
  return total;
}

}  // namespace
}  // namespace rkpd::simd
