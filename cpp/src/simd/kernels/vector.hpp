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
using UnalignedVector = double __attribute__((vector_size(8 * kLanes), aligned(8)));

inline Vector load(const double* from) { return *reinterpret_cast<const UnalignedVector*>(from); }
inline void store(double* to, Vector value) { *reinterpret_cast<UnalignedVector*>(to) = value; }
inline Vector broadcast(double value) { return value - Vector{}; }
inline Vector min(Vector a, Vector b) { return a < b ? a : b; }
inline Vector max(Vector a, Vector b) { return a > b ? a : b; }

inline Vector sqrt(Vector value) {
  for (int lane = 0; lane < kLanes; ++lane) value[lane] = __builtin_sqrt(value[lane]);
  return value;
}

inline double sum(Vector value) {
  double total = value[0];
  for (int lane = 1; lane < kLanes; ++lane) total += value[lane];
  return total;
}

}  // namespace
}  // namespace rkpd::simd
