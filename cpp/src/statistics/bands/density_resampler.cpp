#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "density/kernel_density.hpp"
#include "density/robust_fit.hpp"
#include "density/sums/automatic_grid.hpp"
#include "density/sums/automatic_step.hpp"
#include "spatial/neighbours.hpp"
#include "statistics/bands/resampler.hpp"
#include "support/arrays.hpp"

namespace rkpd {
namespace {

// A band needs two digits. Sums must still be accurate beside one point's share, for Hampel's knots.
constexpr double kSumTolerance = 1e-4;
// Knots at quantiles take residuals this close as tied, so they need more than a ramp does.
constexpr Stopping kRampStopping{0.02, 1000}, kStopping{1e-3, 1000};
// Lengths are in steps of the automatic grid: for a Gaussian in the plane, 0.28 bandwidths. The spacing is by
// dimension. docs/significance.md says what they do to the band.
constexpr double kClumpSide = 3.5;
constexpr std::array<double, kMaxGridDim> kNodeSpacing{1, 1.5, 2, 2.5};
// In bandwidths: further than a resample moves the edge of the kept points.
constexpr double kKeptMargin = 2;

bool rejects_clutter(const DensityFit& fit) { return count_ramp(fit.loss).value_or(kKeepAll).full > 0; }

// Under the default loss a point's weight depends only on the kept points near it. Rejected clutter far from
// them holds no bar and changes none, yet it fills most of the volume.
Clumps clumps_that_matter(const KernelDensity& density, double side) {
  const KdTree tree(density.points(), 1, side);
  Clumps all(density.points(), tree, density.fit().sample_weight);
  if (!is_default(density.fit().loss) || std::ranges::count(density.weights(), 0.0) == 0) return all;
  const Clumps kept(density.points(), tree, density.weights());
  const Buffer<double> distances = Neighbours(kept.points()).kth_distances(all.points(), 1);
  return all.where([&](std::size_t i) { return distances[i] <= kKeptMargin * density.fit().bandwidth; });
}

class DensityResampler final : public Resampler {
 public:
  DensityResampler(const KernelDensity& density, double step, const std::optional<Grid>& grid)
      : Resampler(clumps_that_matter(density, kClumpSide * step)),
        fit_(density.fit()),
        kernel_{fit_.kernel, fit_.bandwidth, kSumTolerance},
        tree_(summation_tree(clumps().points(), kernel_)),
        sums_(kernel_, tree_, tree_),
        grid_(grid) {
    if (!grid) tiles_.emplace(kernel_, kNodeSpacing[tree_.dim() - 1] * step, clumps().points());
  }

  Field field(std::span<const double> mass) const override {
    const std::vector<double> weights = refit(mass);
    Field field;
    if (tiles_) field = tiles_->sums(weights);
    if (grid_) {
      field = dense_field(*grid_);
      fill_zeros(field.values);
      add_grid_sums(kernel_, tree_, to_tree_order(tree_, weights), Canvas::over(*grid_, field.values));
    }
    finish_density(field, 1, fit_.tol);
    return field;
  }

  // A valley curves more than a ridge, for its level: by the squared distance to its sides, in bandwidths.
  double staircase(double level, double peak) const override {
    return grid_ ? 0 : level * automatic_accuracy(tree_.dim()) * std::max(1.0, std::log(2 * peak / level));
  }

 private:
  // Each fit starts afresh. Hampel's objective is not convex, so a warm start would hide its variance.
  std::vector<double> refit(std::span<const double> mass) const {
    std::vector<double> weights(mass.begin(), mass.end());
    if (std::holds_alternative<Squared>(fit_.loss) || (is_default(fit_.loss) && !rejects_clutter(fit_))) {
      const double total = std::reduce(weights.begin(), weights.end());
      for (double& weight : weights) weight /= total;
      return weights;
    }
    const Buffer<double> ordered = to_tree_order(tree_, mass);
    DensityFit fit;
    const Loss loss = fit_.knot_quantiles ? Hampel{.quantiles = fit_.knot_quantiles} : fit_.loss;
    const Stopping stopping = is_default(loss) ? kRampStopping : kStopping;
    try {
      return density_weights(tree_, robust_fit(sums_, ordered, loss, stopping, fit));
    } catch (const AllRejected&) {
      return std::vector<double>(mass.size());
    }
  }

  const DensityFit& fit_;
  ScaledKernel kernel_;
  KdTree tree_;
  KernelSums sums_;
  std::optional<Grid> grid_;
  std::optional<AutomaticGrid> tiles_;
};

}  // namespace

std::unique_ptr<Resampler> density_resampler(const KernelDensity& density, const std::optional<Grid>& grid) {
  ScaledKernel kernel = density.kernel();
  // A given grid may stand in for an automatic one that is too large to plan. The step then only sizes the
  // clumps, and a Matern kernel's peak is about as sharp as a Gaussian's of a quarter of the bandwidth.
  if (grid && kernel.kind != Kernel::gaussian) kernel = {Kernel::gaussian, kernel.bandwidth / 4, kernel.tol};
  const double step = automatic_step(kernel, density.points(), density.weights());
  return std::make_unique<DensityResampler>(density, step, grid);
}

}  // namespace rkpd
