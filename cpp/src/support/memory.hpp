#pragma once

#include <cstddef>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

namespace rkpd {

/// Throws std::length_error if `bytes` is more than this process can have. `bytes` is a double, so that
/// callers can multiply sizes without overflow.
void require_memory(double bytes, std::string_view what, std::string_view way_out);

/// Asks for huge pages under a large block. First touches otherwise cost more than a pass over the data.
void advise_large(void* block, std::size_t bytes);

/// Lets the allocator reuse freed blocks. Mapping them afresh took up to a third of a mid-sized call.
void warm_allocator();

/// A vector access that straddles two of these costs double.
inline constexpr std::size_t kCacheLine = 64;

/// The first place from `start` on where a cache line begins. Allocate `kCacheLine` bytes extra for it.
template <class T>
T* on_cache_line(T* start) {
  void* place = start;
  std::size_t space = kCacheLine;
  return static_cast<T*>(std::align(kCacheLine, 0, place, space));
}

template <class T>
struct BufferAllocator : std::allocator<T> {
  template <class U>
  struct rebind {
    using other = BufferAllocator<U>;
  };

  T* allocate(std::size_t count) {
    T* block = std::allocator<T>::allocate(count);
    advise_large(block, count * sizeof(T));
    return block;
  }

  template <class U, class... Arguments>
  void construct(U* place, Arguments&&... arguments) {
    if constexpr (sizeof...(Arguments) == 0) {
      ::new (place) U;
    } else {
      ::new (place) U(std::forward<Arguments>(arguments)...);
    }
  }
};

/// A vector for large arrays. `Buffer<double>(n)` and `resize(n)` leave the values unset.
template <class T>
using Buffer = std::vector<T, BufferAllocator<T>>;

/// Zeros, on huge pages, for results that the public API returns.
template <class T>
std::vector<T> large_vector(std::size_t size) {
  std::vector<T> values;
  values.reserve(size);
  advise_large(values.data(), size * sizeof(T));
  values.resize(size);
  return values;
}

}  // namespace rkpd
