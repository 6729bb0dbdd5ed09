#include "simd/image.hpp"

#include "simd/kernels/vector.hpp"

namespace rkpd::simd {
namespace {

constexpr int kGroup = ImageKernels::kRowGroup;

/// The normal distribution function. Even and odd terms of several vectors keep the multipliers busy.
void normal_cdf(Vector (&z)[kGroup], const double* tail) {
  constexpr int kTerms = ImageKernels::kTailTerms;
  Vector t[kGroup], square[kGroup], even[kGroup], odd[kGroup];
  for (int i = 0; i < kGroup; ++i) {
    t[i] = min(max(z[i], -z[i]) * (2 / ImageKernels::kReach) - 1, broadcast(1));
    square[i] = t[i] * t[i];
    even[i] = broadcast(tail[kTerms - 2]);
    odd[i] = broadcast(tail[kTerms - 1]);
  }
  for (int term = kTerms - 4; term >= 0; term -= 2) {
    for (int i = 0; i < kGroup; ++i) {
      even[i] = even[i] * square[i] + tail[term];
      odd[i] = odd[i] * square[i] + tail[term + 1];
    }
  }
  for (int i = 0; i < kGroup; ++i) {
    Vector beyond = odd[i] * t[i] + even[i];
    for (int squaring = 0; squaring < ImageKernels::kTailSquarings; ++squaring) beyond *= beyond;
    beyond = t[i] < 1 ? beyond : Vector{};
    z[i] = z[i] < 0 ? beyond : 1 - beyond;
  }
}

void integrate(const double* centres, const double* weights, std::size_t bars, const ImageKernels::Axis& axis,
               const double* tail, double* masses) {
  const auto [lower, step, sigma, stride] = axis;
  const double inverse = 1 / sigma;
  const Vector lanes = lane_numbers();
  for (std::size_t bar = 0; bar < bars; bar += kGroup) {
    for (std::size_t edge = 0; edge < stride; edge += kLanes) {
      const Vector offsets = (lanes + static_cast<double>(edge)) * step;
      Vector z[kGroup];
      for (int i = 0; i < kGroup; ++i) z[i] = (offsets + (lower - centres[bar + i])) * inverse;
      normal_cdf(z, tail);
      for (int i = 0; i < kGroup; ++i) store(masses + (bar + i) * stride + edge, z[i]);
    }
  }
  for (std::size_t bar = 0; bar < bars; ++bar) {
    for (double* at = masses + bar * stride; at < masses + (bar + 1) * stride; at += kLanes) {
      store(at, max(load(at + 1) - load(at), Vector{}) * weights[bar]);
    }
  }
}

void add_products(const double* x, std::size_t x_stride, const double* y, std::size_t y_stride,
                  std::size_t bars, std::size_t rows, double* image) {
  constexpr int kWidth = kLanes == ImageKernels::kPadding ? 1 : 2;
  for (std::size_t row = 0; row < rows; row += kGroup) {
    for (std::size_t column = 0; column < y_stride; column += kWidth * kLanes) {
      Vector sums[kGroup][kWidth] = {};
      for (std::size_t bar = 0; bar < bars; ++bar) {
        for (int i = 0; i < kGroup; ++i) {
          for (int j = 0; j < kWidth; ++j) {
            sums[i][j] += x[bar * x_stride + row + i] * load(y + bar * y_stride + column + j * kLanes);
          }
        }
      }
      for (int i = 0; i < kGroup; ++i) {
        for (int j = 0; j < kWidth; ++j) {
          double* at = image + (row + i) * y_stride + column + j * kLanes;
          store(at, load(at) + sums[i][j]);
        }
      }
    }
  }
}

}  // namespace

template <Isa>
const ImageKernels& ImageKernels::built_for() {
  static constexpr ImageKernels kTable{simd::integrate, simd::add_products};
  return kTable;
}
template const ImageKernels& ImageKernels::built_for<kIsa>();

}  // namespace rkpd::simd
