#pragma once

#include <array>

#include "simd/image.hpp"

namespace rkpd {

using TailPolynomial = std::array<double, simd::ImageKernels::kTailTerms>;

/// The polynomial from which the image kernels compute the normal distribution's tail.
TailPolynomial fit_normal_tail();

}  // namespace rkpd
