#pragma once

#include <cstddef>
#include <cstdint>

namespace rkpd::topology {

/// Fibonacci hashing, to a number of this many bits.
inline std::size_t hash_of(std::uint64_t key, int bits) { return key * 0x9E3779B97F4A7C15 >> (64 - bits); }

}  // namespace rkpd::topology
