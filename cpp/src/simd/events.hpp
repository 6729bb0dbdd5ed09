#pragma once

#include <cstdint>

// The parts of a filtered graph. They are in this layer because a kernel writes them.

namespace rkpd::simd {

// Packed, since passes over them are bound by memory.
#pragma pack(push, 4)

/// When a node or a link enters, and what its maker calls it.
struct Event {
  double time;
  std::uint32_t name;
};

struct Link {
  Event event;
  std::uint32_t a, b;  ///< The positions of its nodes.
};

#pragma pack(pop)

}  // namespace rkpd::simd
