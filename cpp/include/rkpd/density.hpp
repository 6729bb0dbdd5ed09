#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "rkpd/filter_function.hpp"
#include "rkpd/loss.hpp"

namespace rkpd {

/// With r in bandwidths: exp(-r^2 / 2), and the Matern kernels of smoothness nu, which decay as
/// exp(-sqrt(2 nu) r).
enum class Kernel { gaussian, matern12, matern32, matern52 };

struct DensityOptions {
  std::optional<double> bandwidth{};  ///< Chosen from the data if absent.
  std::optional<Loss> loss{};         ///< Hampel{} for `robust_kde`, and Squared{} elsewhere.
  Kernel kernel = Kernel::gaussian;
  std::span<const double> sample_weight{};  ///< Equal if empty. Their overall scale does not matter.
  /// Kernel sums are within this share of the peak, and KIRWLS stops once no weight moves by this share of
  /// the mean weight.
  double tol = 1e-6;
  int max_iter = 10'000;
};

/// Everything that a fit found. With its points, it rebuilds the `Density`.
struct DensityFit {
  Kernel kernel = Kernel::gaussian;
  double bandwidth = 0;
  double tol = 0;
  Loss loss = Squared{};  ///< A Hampel loss holds its final knots, and the default one its ramp.
  int n_iter = 0;
  bool converged = true;
  std::vector<double> weights;
  std::vector<double> sample_weight;  ///< Empty, or scaled so that its positive entries have mean 1.
  /// The quantiles that Hampel's knots were put at, if they were.
  std::optional<std::array<double, 3>> knot_quantiles;
  /// |f|^2 for the kernel scaled to K(x, x) = 1. A plain KDE does not need it.
  std::optional<double> squared_norm;
  std::vector<std::string> warnings;
};

class KernelDensity;

/// A weighted sum of kernels that integrates to 1.
class Density : public FilterFunction {
 public:
  Density(Points points, DensityFit fit);
  explicit Density(const std::shared_ptr<const KernelDensity>& filter);

  const DensityFit& fit() const;
  double bandwidth() const { return fit().bandwidth; }
  const Loss& loss() const { return fit().loss; }
  int n_iter() const { return fit().n_iter; }
  bool converged() const { return fit().converged; }

  /// The rows whose weight the loss put at 0, and their share of the sample's weight.
  std::vector<std::size_t> rejected() const;
  double rejected_share() const;

  /// The logarithm of the values, which holds in dimensions where they would underflow. Beyond the kernel's
  /// reach it is 708 below the logarithm of the kernel's height.
  std::vector<double> log_density(Points query, const Execution& execution = {}) const;

  /// The weight phi that the loss gives to new points: 1 for an inlier, down to 0.
  std::vector<double> inlyingness(Points query, const Execution& execution = {}) const;
};

/// x -> |Phi(x) - f|, for the kernel scaled to K(x, x) = 1. It is filtered by sublevel sets.
class KernelDistance : public FilterFunction {
 public:
  explicit KernelDistance(const Density& density, const Execution& execution = {});

  const Density& density() const { return density_; }

 private:
  Density density_;
};

Density robust_kde(Points points, const DensityOptions& options = {}, const Execution& execution = {});
Density kde(Points points, const DensityOptions& options = {}, const Execution& execution = {});
KernelDistance kernel_distance(Points points, const DensityOptions& options = {},
                               const Execution& execution = {});

/// The main job: `robust_kde(points, density).diagram(options)`.
Diagram diagram(Points points, const DensityOptions& density = {}, const DiagramOptions& options = {},
                const Execution& execution = {});

}  // namespace rkpd
