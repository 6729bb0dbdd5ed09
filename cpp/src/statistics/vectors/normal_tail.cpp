#include "statistics/vectors/normal_tail.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace rkpd {

// Interpolates a root of the normal tail, which is far smoother than the tail, at Chebyshev's nodes.
TailPolynomial fit_normal_tail() {
  using simd::ImageKernels;
  constexpr int kTerms = ImageKernels::kTailTerms;
  std::array<long double, kTerms> nodes, divided, powers{};
  for (int i = 0; i < kTerms; ++i) {
    nodes[i] = std::cos(std::numbers::pi_v<long double> * (i + 0.5L) / kTerms);
    const long double z = (nodes[i] + 1) * ImageKernels::kReach / 2;
    divided[i] = std::pow(std::erfc(z / std::numbers::sqrt2_v<long double>) / 2,
                          1.0L / (1 << ImageKernels::kTailSquarings));
  }
  // Newton's divided differences, then their expansion in powers.
  for (int order = 1; order < kTerms; ++order) {
    for (int i = kTerms - 1; i >= order; --i) {
      divided[i] = (divided[i] - divided[i - 1]) / (nodes[i] - nodes[i - order]);
    }
  }
  for (int i = kTerms - 1; i >= 0; --i) {
    for (int k = kTerms - 1; k >= 0; --k)
      powers[k] = (k > 0 ? powers[k - 1] : divided[i]) - nodes[i] * powers[k];
  }
  TailPolynomial tail;
  std::copy(powers.begin(), powers.end(), tail.begin());
  return tail;
}

}  // namespace rkpd
