#pragma once

#include <cstddef>

#include "simd/nearest.hpp"
#include "support/memory.hpp"

namespace rkpd {

/// Working columns of doubles, one after another. Each starts on a cache line and ends in a packet of
/// padding.
class Scratch {
 public:
  /// Loses the values.
  void reserve(std::size_t columns, std::size_t rows) {
    stride_ = (rows / simd::kPacket + 2) * simd::kPacket;
    const std::size_t size = columns * stride_ + kCacheLine / sizeof(double);
    if (values_.size() < size) values_.assign(size + size / 4, 0.0);
    first_ = on_cache_line(values_.data());
  }

  double* operator[](std::size_t column) const { return first_ + column * stride_; }
  std::size_t stride() const { return stride_; }

 private:
  Buffer<double> values_;
  double* first_ = nullptr;
  std::size_t stride_ = 0;
};

}  // namespace rkpd
