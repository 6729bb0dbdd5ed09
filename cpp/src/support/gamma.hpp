#pragma once

#include <cmath>
#include <numbers>

namespace rkpd {

/// log Gamma(x), for a positive multiple of 1/2. std::lgamma writes a global, so it is not safe in threads.
inline double log_gamma_of_half(double x) {
  double total = 0;
  while (x > 1) total += std::log(--x);
  return total + (x == 1 ? 0 : 0.5 * std::log(std::numbers::pi));
}

}  // namespace rkpd
