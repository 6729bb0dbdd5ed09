#pragma once

// Picking lanes out of a vector, for the neighbour searches.

#include "simd/kernels/vector.hpp"

namespace rkpd::simd {
namespace {

inline constexpr double kInfinity = __builtin_inf();

/// Zero in the lanes outside the mask, even for a NaN.
inline Vector keep(Mask mask, Vector value) {
  return reinterpret_cast<Vector>(mask & reinterpret_cast<Mask>(value));
}

/// Calls step(position, mask of the lanes before `end`) for each vector. Only the last pays for its mask.
template <class Step>
[[gnu::flatten, gnu::always_inline]] inline void for_each_vector(std::size_t begin, std::size_t end,
                                                                 const Step& step) {
  for (; begin + kLanes < end; begin += kLanes) step(begin, ~Mask{});
  step(begin, lane_numbers() < static_cast<double>(end - begin));
}

#ifdef __AVX2__

// Wider vectors go through AVX2's instructions four lanes at a time.
using Quad = double __attribute__((vector_size(32)));
using Words = int __attribute__((vector_size(32)));
using Floats = float __attribute__((vector_size(32)));

inline Quad quad_of(Vector values, int first) {
  return Quad{values[first], values[first + 1], values[first + 2], values[first + 3]};
}

// For each choice among four doubles, the 32-bit words that bring the chosen to the front.
struct FrontOrders {
  alignas(32) int words[16][8]{};

  constexpr FrontOrders() {
    for (int choice = 0; choice < 16; ++choice) {
      for (int word = 0, count = 0; word < 8; ++word) {
        if (choice >> (word / 2) & 1) words[choice][count++] = word;
      }
    }
  }
};
inline constexpr FrontOrders kFrontOrders;

/// One bit for each lane.
inline unsigned bits_of(Mask mask) {
  unsigned bits = 0;
  for (int first = 0; first < kLanes; first += 4) {
    bits |= __builtin_ia32_movmskpd256(quad_of(reinterpret_cast<Vector>(mask), first)) << first;
  }
  return bits;
}

inline std::size_t count_of(unsigned bits) { return __builtin_popcount(bits); }

/// Stores the chosen lanes side by side. It may overwrite a whole vector.
inline void store_chosen(double* to, Vector values, unsigned bits) {
  for (int first = 0; first < kLanes; first += 4) {
    const unsigned choice = kLanes == 4 ? bits : bits >> first & 15;
    Words order;
    __builtin_memcpy(&order, kFrontOrders.words[choice], sizeof order);
    const Floats moved = __builtin_ia32_permvarsf256(reinterpret_cast<Floats>(quad_of(values, first)), order);
    const auto chosen = reinterpret_cast<Quad>(moved);
    __builtin_memcpy(to, &chosen, sizeof chosen);
    to += count_of(choice);
  }
}

#else

static_assert(kLanes == 2);

inline unsigned bits_of(Mask mask) { return (mask[0] & 1) | (mask[1] & 2); }
inline std::size_t count_of(unsigned bits) { return (bits + 1) / 2; }

inline void store_chosen(double* to, Vector values, unsigned bits) {
  to[0] = values[0];
  to[bits & 1] = values[1];
}

#endif

}  // namespace
}  // namespace rkpd::simd
