#pragma once

#include <functional>
#include <span>
#include <vector>

#include "density/kernel_density.hpp"
#include "density/sums/kernel_sums.hpp"
#include "density/weight_function.hpp"

namespace rkpd {

/// The elements `at_place[i] * Phi(places[i]) + of_density[i] * f` of the unit kernel's feature space.
struct Elements {
  Points places;
  std::vector<double> at_place, of_density;

  std::size_t size() const { return places.size(); }
};

/// A fit's first-order response, from the paper's section 6.1. With r_i = Phi(x_i) - f, weight at a point x
/// moves f by H^-1 phi(z_x) r_x, for the objective's Hessian H = mean(phi) - sum_i q_i r_i r_i^T, where
/// q_i = -p_i phi'(z_i) / z_i. It keeps a reference to the density, and tasks of one scope may share it.
class LinearizedFit {
 public:
  explicit LinearizedFit(const KernelDensity& density);

  double squared_norm() const { return hessian_.squared_norm; }
  double mean_phi() const { return hessian_.mean_phi; }
  /// The mean of rho'' = phi + z phi'. No eigenvalue of H is lower.
  double mean_curvature() const { return hessian_.mean_curvature; }
  /// The highest density at a fitted point.
  double peak() const { return hessian_.peak; }

  /// The density at each place.
  std::vector<double> values(Points places) const;
  /// The loss's weight at a place where the density has this value.
  double phi(double value) const;

  /// Calls visit(i, row) for each i, perhaps at once, with row[j] = <H^-1 left[i], right[j]>.
  void products(const Elements& left, const Elements& right,
                const std::function<void(std::size_t, std::span<const double>)>& visit) const;

 private:
  /// Only points with q > 0 are listed. Under the default loss those are the few on its ramp.
  struct Hessian {
    explicit Hessian(const KernelDensity& density);

    double squared_norm = 0, peak = 0, mean_phi = 0, mean_curvature = 0;
    std::vector<double> coordinates, values, root_q;
  };

  Buffer<double> bump(const double* centre, const KdTree& targets) const;
  Buffer<double> centred_sums(std::span<const double> coefficients) const;
  Buffer<double> solve(Buffer<double> right_side) const;

  const KernelDensity& density_;
  WeightFunction phi_;
  Hessian hessian_;
  KdTree tree_;
  KernelSums sums_;
  Buffer<double> values_, root_q_;  // In tree order.
};

}  // namespace rkpd
