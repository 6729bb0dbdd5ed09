#include "density/kernel.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "support/checks.hpp"

namespace rkpd {
namespace {

double smoothness(Kernel kind) {
  return kind == Kernel::matern12 ? 0.5 : kind == Kernel::matern32 ? 1.5 : 2.5;
}

// std::lgamma writes a global, and these arguments are all halves.
double log_gamma_of_half(double x) {
  double total = 0;
  while (x > 1) total += std::log(--x);
  return total + (x == 1 ? 0 : 0.5 * std::log(std::numbers::pi));
}

}  // namespace

void check_kernel(const ScaledKernel& kernel) {
  require(kernel.kind >= Kernel::gaussian && kernel.kind <= Kernel::matern52,
          "kernel is not one of rkpd::Kernel");
  require(kernel.bandwidth >= 1e-290 && kernel.bandwidth <= 1e290, "bandwidth is ", kernel.bandwidth,
          "; it must be positive, from 1e-290 to 1e290");
  require(kernel.tol >= 1e-12 && kernel.tol <= 1e-2, "tol is ", kernel.tol,
          "; it must be from 1e-12 to 1e-2");
}

double ScaledKernel::reach(std::size_t dim, std::size_t count) const {
  double r = 5;
  for (int step = 0; step < 4; ++step) {
    // A sphere of radius r holds about 2 r^(d - 1) times the weight that gives one peak.
    const double crowd = std::min(static_cast<double>(count), 2 * std::pow(r, dim - 1.0));
    const double decay = std::log(std::max(crowd, 2.0) / tol);
    if (kind == Kernel::gaussian) {
      r = std::sqrt(2 * decay);
    } else {
      const double nu = smoothness(kind), rate = std::sqrt(2 * nu);
      r = (decay + (nu - 0.5) * std::log1p(rate * r)) / rate;
    }
  }
  return r * bandwidth;
}

double ScaledKernel::log_volume(std::size_t dim) const {
  const double gaussian = dim * (std::log(bandwidth) + 0.5 * std::log(2 * std::numbers::pi));
  if (kind == Kernel::gaussian) return gaussian;
  const double nu = smoothness(kind);
  return gaussian + log_gamma_of_half(nu + 0.5 * dim) - log_gamma_of_half(nu) - 0.5 * dim * std::log(nu);
}

// A Matern kernel is the mean of Gaussians whose variance v is Gamma(nu, rate nu). This is the trapezoid rule
// in log v, whose error falls as exp(-pi^2 / step).
std::vector<GaussianTerm> gaussian_terms(const ScaledKernel& kernel) {
  if (kernel.kind == Kernel::gaussian) return {{kernel, 1}};
  const double nu = smoothness(kernel.kind), decay = std::log(4 / kernel.tol);
  const double step = std::numbers::pi * std::numbers::pi / (decay + 2 + 2 * nu);
  const double log_scale = nu * std::log(nu) - log_gamma_of_half(nu);
  std::vector<GaussianTerm> terms;
  double remaining = 1;
  for (double t = std::log((decay + 3 + 3 * nu) / nu);; t -= step) {
    const double weight = step * std::exp(log_scale + nu * (t - std::exp(t)));
    // A light term may be summed less accurately. A wide one has a higher peak, by up to v^2.
    const double tol =
        std::clamp(kernel.tol / (20 * weight * std::exp(2 * std::max(t, 0.0))), kernel.tol, 1e-2);
    terms.push_back({{Kernel::gaussian, kernel.bandwidth * std::exp(t / 2), tol}, weight});
    remaining -= weight;
    if (t < 0 && weight < kernel.tol / 4) break;
  }
  terms.back().weight += remaining;
  return terms;
}

double standard_deviation(Kernel kind, std::size_t dim) {
  return kind == Kernel::gaussian ? 1 : std::sqrt(1 + dim / (2 * smoothness(kind)));
}

}  // namespace rkpd
