#pragma once

#include <cstddef>
#include <span>

namespace rkpd {

/// A view of points stored row by row: `Points{coordinates, dim}`. Fits copy what they keep.
struct Points {
  std::span<const double> coordinates;
  std::size_t dim = 1;

  std::size_t size() const { return dim == 0 ? 0 : coordinates.size() / dim; }
  const double* operator[](std::size_t row) const { return coordinates.data() + row * dim; }
};

}  // namespace rkpd
