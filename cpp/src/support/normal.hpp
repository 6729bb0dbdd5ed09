#pragma once

#include <cmath>
#include <numbers>

namespace rkpd {

/// A standard normal number from two draws of `uniform`, which lie in (0, 1). The distributions of <random>
/// differ between standard libraries; only its engines are fixed.
template <class Uniform>
double draw_normal(const Uniform& uniform) {
  const double radius = std::sqrt(-2 * std::log(uniform()));
  return radius * std::cos(2 * std::numbers::pi * uniform());
}

}  // namespace rkpd
