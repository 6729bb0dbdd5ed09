#include "statistics/bands/resampler.hpp"

#include <array>
#include <cmath>
#include <numeric>

#include "density/dtm.hpp"
#include "density/kernel_density.hpp"
#include "density/robust_fit.hpp"
#include "density/sums/automatic_grid.hpp"
#include "support/arrays.hpp"
#include "support/median.hpp"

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

class DensityResampler final : public Resampler {
 public:
  DensityResampler(const KernelDensity& density, double step, const std::optional<Grid>& grid)
      : Resampler(
            {density.points(), KdTree(density.points(), 1, kClumpSide * step), density.fit().sample_weight}),
        fit_(density.fit()),
        kernel_{fit_.kernel, fit_.bandwidth, kSumTolerance},
        tree_(summation_tree(clumps().points(), kernel_)),
        sums_(kernel_, tree_, tree_),
        grid_(grid) {
    if (!grid)
      tiles_ =
          AutomaticGrid::for_any_weights(kernel_, kNodeSpacing[tree_.dim() - 1] * step, clumps().points());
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
    if (std::holds_alternative<Squared>(fit_.loss) || (fit_.count_ramp && (*fit_.count_ramp)[1] <= 0)) {
      const double total = std::reduce(weights.begin(), weights.end());
      for (double& weight : weights) weight /= total;
      return weights;
    }
    const Buffer<double> ordered = to_tree_order(tree_, mass);
    DensityFit fit;
    fit.count_ramp = fit_.count_ramp;
    const Stopping stopping = fit.count_ramp ? kRampStopping : kStopping;
    try {
      return density_weights(
          tree_, robust_fit(clumps().points(), sums_, ordered, loss_as_given(fit_), stopping, fit));
    } catch (const std::invalid_argument&) {
      return std::vector<double>(mass.size());  // Fixed knots rejected all of this resample.
    }
  }

  const DensityFit& fit_;
  ScaledKernel kernel_;
  KdTree tree_;
  KernelSums sums_;
  std::optional<Grid> grid_;
  std::optional<AutomaticGrid> tiles_;
};

class DtmResampler final : public Resampler {
 public:
  DtmResampler(const DtmFilter& dtm, const std::optional<Grid>& grid)
      : Resampler({dtm.points(), KdTree(dtm.points(), rows_in_a_clump(dtm)), dtm.weights()}),
        dtm_(clumps().points(), clumps().mass(), dtm.mass()),
        grid_(grid) {
    if (grid) return;
    nodes_ = dtm.automatic_grid();
    for (std::size_t j = 0; j < nodes_.axes.size(); ++j) {
      half_diagonal_ = std::hypot(half_diagonal_, usual_step(j) / 2);
      nodes_.axes[j] = thinned(nodes_.axes[j]);
    }
  }

  Field field(std::span<const double> mass) const override {
    const DtmFilter dtm = dtm_.with_weights(mass);
    return grid_ ? dtm.field(grid_) : dtm.field_on(nodes_);
  }

  // A squared DTM is at most its value on a valley's floor plus the squared distance from there.
  double staircase(double level, double) const override { return std::hypot(level, half_diagonal_) - level; }

 private:
  // Among the points: cells on the way to a far one are much longer.
  double usual_step(std::size_t j) const {
    const std::vector<double>& axis = nodes_.axes[j];
    if (axis.size() == 1) return 0;
    const Points points = clumps().points();
    std::vector<double> steps(points.size());
    for (std::size_t i = 0; i < steps.size(); ++i) {
      const auto next = std::upper_bound(axis.begin() + 1, axis.end() - 1, points[i][j]);
      steps[i] = *next - *(next - 1);
    }
    return median(steps);
  }

  static std::size_t rows_in_a_clump(const DtmFilter& dtm) {
    constexpr double kClumpsInABall = 8;
    const std::span<const double> weights = dtm.weights();
    const double rows = 1 / std::inner_product(weights.begin(), weights.end(), weights.begin(), 0.0);
    return static_cast<std::size_t>(std::max(1.0, dtm.mass() * rows / kClumpsInABall));
  }

  // A DTM's noise is smooth over the length of its own value, which is at least two steps of its grid.
  static std::vector<double> thinned(const std::vector<double>& axis) {
    constexpr std::size_t kStride = 3;
    std::vector<double> kept;
    for (std::size_t i = 0; i + 1 < axis.size(); i += kStride) kept.push_back(axis[i]);
    kept.push_back(axis.back());
    return kept;
  }

  DtmFilter dtm_;
  std::optional<Grid> grid_;
  DtmGrid nodes_{};
  double half_diagonal_ = 0;
};

}  // namespace

std::unique_ptr<Resampler> make_resampler(const Filter& filter, const std::optional<Grid>& grid) {
  const KernelDensity* density = filter.density();
  if (!density) return std::make_unique<DtmResampler>(dynamic_cast<const DtmFilter&>(filter), grid);
  ScaledKernel kernel = density->kernel();
  // A given grid may stand in for an automatic one that is too large to plan. The step then only sizes the
  // clumps, and a Matern kernel's peak is about as sharp as a Gaussian's of a quarter of the bandwidth.
  if (grid && kernel.kind != Kernel::gaussian) kernel = {Kernel::gaussian, kernel.bandwidth / 4, kernel.tol};
  const double step = automatic_step(kernel, density->points(), density->weights());
  return std::make_unique<DensityResampler>(*density, step, grid);
}

}  // namespace rkpd
