#pragma once

// Values for the queries of a packet, one in each lane.

#include "simd/kernels/lanes.hpp"
#include "simd/nearest.hpp"

namespace rkpd::simd {
namespace {

inline constexpr int kParts = kPacket / kLanes;

struct Packet {
  Vector part[kParts];
};

inline Packet load_packet(const double* from) {
  Packet packet;
  for (int v = 0; v < kParts; ++v) packet.part[v] = load(from + v * kLanes);
  return packet;
}

inline void store_packet(double* to, const Packet& packet) {
  for (int v = 0; v < kParts; ++v) store(to + v * kLanes, packet.part[v]);
}

inline Packet filled(double value) {
  Packet packet;
  for (Vector& part : packet.part) part = broadcast(value);
  return packet;
}

[[gnu::always_inline]] inline bool any_below(const Packet& a, const Packet& b) {
  Mask below{};
  for (int v = 0; v < kParts; ++v) below |= a.part[v] < b.part[v];
  return any(below);
}

// Calls use(i, squared distances) for the points from `begin` to `end`. Dim is 0 where the dimension is known
// only at run time. Several points then go together, or each addition would wait for the one before.
template <int Dim, class Use>
[[gnu::always_inline]] inline void for_each_distance(const Columns& points, std::size_t begin,
                                                     std::size_t end, const double* packet, const Use& use) {
  constexpr std::size_t kTogether = Dim ? 1 : 4;
  for (std::size_t i = begin; i < end; i += kTogether) {
    Packet totals[kTogether]{};
    for (std::size_t j = 0; j < (Dim ? Dim : points.dim); ++j) {
      for (std::size_t p = 0; p < kTogether; ++p) {
        for (int v = 0; v < kParts; ++v) {
          const Vector gap = load(packet + j * kPacket + v * kLanes) - points.axes[j * points.stride + i + p];
          totals[p].part[v] = Dim && j == 0 ? gap * gap : totals[p].part[v] + gap * gap;
        }
      }
    }
    for (std::size_t p = 0; p < kTogether && i + p < end; ++p) use(i + p, totals[p]);
  }
}

}  // namespace
}  // namespace rkpd::simd
