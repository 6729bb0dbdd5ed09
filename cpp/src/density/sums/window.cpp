#include "density/sums/window.hpp"

#include <Eigen/QR>
#include <cmath>
#include <numbers>

#include "simd/lattice.hpp"

namespace rkpd {
namespace {

using Matrix = Eigen::MatrixXd;

std::vector<double> least_squares(const Matrix& system, const Matrix& wanted) {
  const Matrix solution = Eigen::HouseholderQR<Matrix>(system).solve(wanted).transpose();
  return {solution.data(), solution.data() + solution.size()};
}

// The exponential of a semicircle (Barnett, Magland and af Klinteberg, 2019), through Chebyshev points.
std::vector<double> fit_coefficients(int width) {
  const int size = simd::window_degree(width) + 1;
  const double sharpness = 2.3 * width;
  Matrix powers(size, size), values(size, width);
  for (int i = 0; i < size; ++i) {
    const double t = std::cos(std::numbers::pi * (i + 0.5) / size) / 2;
    for (int power = 0; power < size; ++power) powers(i, power) = std::pow(t, power);
    for (int node = 0; node < width; ++node) {
      const double x = (2 * (t - node) + width - 1) / width;
      values(i, node) = std::exp(sharpness * (std::sqrt(1 - x * x) - 1));
    }
  }
  return least_squares(powers, values);
}

// Fitting the whole chain to the Gaussian takes fewer taps than dividing Fourier transforms would.
Taps fit_taps(const Window& window) {
  constexpr int kPlaces = 4;
  const int shifts = window.radius + window.width;
  Matrix weights(window.width, kPlaces);
  for (int i = 0; i < kPlaces; ++i) window.weights((i + 0.5) / kPlaces, &weights(0, i));
  Matrix system = Matrix::Zero(kPlaces * kPlaces * shifts, window.radius + 1), gaussian(system.rows(), 1);
  for (int row = 0; row < system.rows(); ++row) {
    const int target = row % kPlaces, source = row / kPlaces % kPlaces, shift = row / (kPlaces * kPlaces);
    const double distance = window.step * (shift + static_cast<double>(target - source) / kPlaces);
    gaussian(row, 0) = std::exp(-distance * distance / 2);
    for (int a = 0; a < window.width; ++a) {
      for (int b = 0; b < window.width; ++b) {
        const int tap = std::abs(shift + a - b);
        if (tap <= window.radius) system(row, tap) += weights(a, target) * weights(b, source);
      }
    }
  }
  const std::vector<double> half = least_squares(system, gaussian);
  Taps taps(half.rbegin(), half.rend() - 1);
  taps.insert(taps.end(), half.begin(), half.end());
  return taps;
}

Window design(int width, int radius, double step) {
  Window window{width, radius, step, fit_coefficients(width), {}};
  window.taps = fit_taps(window);
  return window;
}

}  // namespace

void Window::weights(double fraction, double* out) const {
  std::fill_n(out, width, 0.0);
  for (int power = simd::window_degree(width); power >= 0; --power) {
    for (int node = 0; node < width; ++node)
      out[node] = out[node] * (fraction - 0.5) + coefficients[power * width + node];
  }
}

// Variances add under convolution.
Taps Window::taps_for(double bandwidths, double tol) const {
  if (bandwidths == 1) return taps;
  const double deviation = std::sqrt(bandwidths * bandwidths - 1) / step, negligible = tol / 10;
  const int extra = static_cast<int>(std::ceil(deviation * std::sqrt(-2 * std::log(negligible))));
  Taps wide(taps.size() + 2 * static_cast<std::size_t>(extra));
  for (int i = -extra; i <= extra; ++i) {
    const double factor = bandwidths * std::exp(-0.5 * std::pow(i / deviation, 2)) /
                          (deviation * std::sqrt(2 * std::numbers::pi));
    for (std::size_t tap = 0; tap < taps.size(); ++tap) wide[extra + i + tap] += factor * taps[tap];
  }
  std::size_t cut = 0;
  while (std::abs(wide[cut]) < negligible * wide[wide.size() / 2]) ++cut;
  return {wide.begin() + cut, wide.end() - cut};
}

// The largest steps and fewest taps that reach the stated errors.
const Window& gaussian_window(bool precise) {
  if (precise) {
    static const Window wide = design(simd::kWide, 15, 0.375);
    return wide;
  }
  static const Window narrow = design(simd::kNarrow, 7, 0.5);
  return narrow;
}

}  // namespace rkpd
