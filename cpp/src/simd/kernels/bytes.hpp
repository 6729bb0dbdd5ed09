#pragma once

// Vectors of bytes, which hold the outcomes of many comparisons. The rules of vector.hpp apply.

#include "simd/kernels/vector.hpp"

namespace rkpd::simd {
namespace {

// AVX-512 has byte operations only in an extension that the dispatch does not ask for.
inline constexpr std::size_t kBytes = kLanes == 2 ? 16 : 32;
using Bytes = char __attribute__((vector_size(kBytes)));

inline Bytes bytes_at(const std::uint8_t* cells) {
  Bytes bytes;
  __builtin_memcpy(&bytes, cells, kBytes);
  return bytes;
}
inline void put(std::uint8_t* cells, Bytes bytes) { __builtin_memcpy(cells, &bytes, kBytes); }
inline Bytes splat(unsigned byte) { return Bytes{} + static_cast<char>(byte); }

// One bit for each lane of a comparison's result.
inline std::uint32_t lane_bits(Bytes mask) {
#if defined(__AVX2__)
  return __builtin_ia32_pmovmskb256(mask);
#elif defined(__SSE2__)
  return __builtin_ia32_pmovmskb128(mask);
#else
  std::uint32_t bits = 0;
  for (std::size_t lane = 0; lane < kBytes; ++lane) bits |= (mask[lane] & 1U) << lane;
  return bits;
#endif
}

// One byte for each lane of compare(0), compare(kLanes), ...
template <class Compare>
Bytes narrow(const Compare& compare) {
#if defined(__AVX2__) && RKPD_LANES == 4
  using Ints = int __attribute__((vector_size(32)));
  using Shorts = short __attribute__((vector_size(32)));
  const auto eight = [&](int at) {
    return reinterpret_cast<Ints>(__builtin_ia32_packssdw256(reinterpret_cast<Ints>(compare(at)),
                                                             reinterpret_cast<Ints>(compare(at + 4))));
  };
  const auto sixteen = [&](int at) -> Shorts { return __builtin_ia32_packssdw256(eight(at), eight(at + 8)); };
  // Packing works within each half of a register, which leaves the halves interleaved in twos.
  const auto twos = reinterpret_cast<Shorts>(__builtin_ia32_packsswb256(sixteen(0), sixteen(16)));
  return reinterpret_cast<Bytes>(
      __builtin_shufflevector(twos, twos, 0, 8, 1, 9, 2, 10, 3, 11, 4, 12, 5, 13, 6, 14, 7, 15));
#else
  std::int64_t wide[kBytes];
  for (std::size_t at = 0; at < kBytes; at += kLanes) {
    const Mask mask = compare(at);
    __builtin_memcpy(wide + at, &mask, sizeof mask);
  }
  std::uint8_t bytes[kBytes];
  for (std::size_t lane = 0; lane < kBytes; ++lane) bytes[lane] = wide[lane];
  return bytes_at(bytes);
#endif
}

}  // namespace
}  // namespace rkpd::simd
