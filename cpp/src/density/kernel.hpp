#pragma once

#include <cstddef>
#include <vector>

#include "rkpd/density.hpp"

namespace rkpd {

struct GaussianTerm;

/// A kernel with K(x, x) = 1, and the accuracy of its sums as a share of their peak.
struct ScaledKernel {
  Kernel kind;
  double bandwidth;
  double tol;

  double operator()(double distance) const;
  /// How many times the weight that gives one peak can lie at this distance from a place, of `count` points.
  double crowd(double distance, std::size_t dim, std::size_t count) const;
  /// The distance beyond which all of the points together add less than the tolerance.
  double reach(std::size_t dim, std::size_t count) const;
  /// The same for one of its terms.
  double reach(const GaussianTerm& term, std::size_t dim, std::size_t count) const;
  /// The logarithm of its integral.
  double log_volume(std::size_t dim) const;
  /// Tolerances below the default take wider windows and longer polynomials.
  bool precise() const { return tol < 1e-6; }
};

/// Throws std::invalid_argument if a field is out of range.
void check_kernel(const ScaledKernel& kernel);

struct GaussianTerm {
  ScaledKernel kernel;
  double weight;
};

/// The kernel as a sum of Gaussians, widest first. Only Gaussians are separable and band-limited, as
/// lattices and grids need.
std::vector<GaussianTerm> gaussian_terms(const ScaledKernel& kernel, std::size_t dim);

/// The kernel's standard deviation along one axis, in bandwidths.
double standard_deviation(Kernel kind, std::size_t dim);

}  // namespace rkpd
