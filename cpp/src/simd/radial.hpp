#pragma once

#include <cstddef>

namespace rkpd::simd {

/// A function of the distance r: a polynomial in 2 r / reach - 1 within the reach, and 0 beyond it.
struct Radial {
  const double* coefficients;  ///< By rising power.
  std::size_t size;
  double reach;
};

}  // namespace rkpd::simd
