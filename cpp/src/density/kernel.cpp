#include "density/kernel.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "support/checks.hpp"
#include "support/gamma.hpp"

namespace rkpd {
namespace {

// A reach is found by iterating from this many bandwidths.
constexpr double kFirstReach = 5;
constexpr int kSolverSteps = 4;
// The quadrature gets one share of the tolerance, which leaves room for the lattices, the reach and the error
// at the centre of a shell of points.
constexpr double kErrorShares = 8;
// exp(-x) is 0 from here on.
constexpr double kUnderflow = 750;

double smoothness(Kernel kind) {
  return kind == Kernel::matern12 ? 0.5 : kind == Kernel::matern32 ? 1.5 : 2.5;
}

// The large x at which x^power exp(-rate x) = exp(-decay).
double solve_decay(double rate, double power, double decay) {
  double x = 20;
  for (int step = 0; step < kSolverSteps; ++step) x = (decay + power * std::log(x)) / rate;
  return x;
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

double ScaledKernel::operator()(double distance) const {
  const double r = distance / bandwidth;
  if (kind == Kernel::gaussian) return std::exp(-r * r / 2);
  const double s = std::min(std::sqrt(2 * smoothness(kind)) * r, kUnderflow);
  return (kind == Kernel::matern12 ? 1 : kind == Kernel::matern32 ? 1 + s : 1 + s + s * s / 3) * std::exp(-s);
}

// A sphere of r bandwidths holds about 2 r^(d - 1) of them.
double ScaledKernel::crowd(double distance, std::size_t dim, std::size_t count) const {
  return std::max(2.0, std::min<double>(count, 2 * std::pow(distance / bandwidth, dim - 1.0)));
}

double ScaledKernel::reach(std::size_t dim, std::size_t count) const {
  if (kind == Kernel::gaussian) return reach({*this, 1}, dim, count);
  const double nu = smoothness(kind), length = bandwidth / std::sqrt(2 * nu);
  double distance = kFirstReach * bandwidth;
  for (int step = 0; step < kSolverSteps; ++step)
    distance =
        length * (std::log(crowd(distance, dim, count) / tol) + (nu - 0.5) * std::log1p(distance / length));
  return distance;
}

double ScaledKernel::reach(const GaussianTerm& term, std::size_t dim, std::size_t count) const {
  double distance = kFirstReach * term.kernel.bandwidth;
  for (int step = 0; step < kSolverSteps; ++step) {
    const double decay = std::log(term.weight * crowd(distance, dim, count) / tol);
    distance = term.kernel.bandwidth * std::sqrt(2 * std::max(decay, 1.0));
  }
  return distance;
}

double ScaledKernel::log_volume(std::size_t dim) const {
  const double gaussian = dim * (std::log(bandwidth) + 0.5 * std::log(2 * std::numbers::pi));
  if (kind == Kernel::gaussian) return gaussian;
  const double nu = smoothness(kind);
  return gaussian + log_gamma_of_half(nu + 0.5 * dim) - log_gamma_of_half(nu) - 0.5 * dim * std::log(nu);
}

// A Matern kernel is the mean of Gaussians whose variance v is Gamma(nu, rate nu). This is the trapezoid rule
// in log v. Its errors are largest on an even cloud, where the terms' sums are Gamma(nu + dim / 2) in shape.
std::vector<GaussianTerm> gaussian_terms(const ScaledKernel& kernel, std::size_t dim) {
  if (kernel.kind == Kernel::gaussian) return {{kernel, 1}};
  const double nu = smoothness(kernel.kind), shape = nu + 0.5 * std::min(dim, kMaxGridDim);
  const double decay = std::log(kErrorShares / kernel.tol) - log_gamma_of_half(shape);
  // The error is 2 |Gamma(shape + i frequency)| / Gamma(shape), by Poisson's summation formula.
  const double frequency =
      solve_decay(std::numbers::pi / 2, shape - 0.5, decay + std::log(8 * std::numbers::pi) / 2);
  const double step = 2 * std::numbers::pi / frequency, widest = solve_decay(1, shape - 1, decay) / nu;
  const double log_scale = nu * std::log(nu) - log_gamma_of_half(nu);
  std::vector<GaussianTerm> terms;
  for (double t = std::log(widest);; t -= step) {
    const double weight = step * std::exp(log_scale + nu * (t - std::exp(t)));
    // The last term stands for all narrower ones, whose weights are a geometric series.
    const double tail = weight / -std::expm1(-nu * step);
    const bool last = t < 0 && tail < kernel.tol / 3;
    // A light term may be summed less accurately. A wide one has a higher peak, by up to v^(dim / 2).
    const double share = weight * std::exp((shape - nu) * std::max(t, 0.0));
    const double tol = std::clamp(kernel.tol / (20 * share), kernel.tol, std::max(kernel.tol, 1e-2));
    terms.push_back({{Kernel::gaussian, kernel.bandwidth * std::exp(t / 2), tol}, last ? tail : weight});
    if (last) return terms;
  }
}

double standard_deviation(Kernel kind, std::size_t dim) {
  return kind == Kernel::gaussian ? 1 : std::sqrt(1 + dim / (2 * smoothness(kind)));
}

}  // namespace rkpd
