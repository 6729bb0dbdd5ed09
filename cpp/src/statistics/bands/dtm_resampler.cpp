#include <cmath>

#include "density/defaults/rounding.hpp"
#include "density/dtm/dtm.hpp"
#include "statistics/bands/resampler.hpp"
#include "support/median.hpp"

namespace rkpd {
namespace {

// A resample changes the weight in a ball of k draws by about 1 / sqrt(k) of itself. Along a curve the DTM
// changes by the same share, and in more dimensions by less. This many times as much is a jump.
constexpr double kJumpDeviations = 4;
// Fewer draws than this often lie together, and apart from the rest, by chance.
constexpr double kDrawsInACluster = 5;

class DtmResampler final : public Resampler {
 public:
  DtmResampler(const DtmFilter& dtm, const std::optional<Grid>& grid)
      : Resampler({dtm.points(), KdTree(dtm.points(), rows_in_a_clump(dtm)), dtm.weights()}),
        dtm_(clumps().points(), clumps().mass(), dtm.mass()),
        draws_in_a_ball_(dtm.mass() * effective_rows(dtm.weights()) / copies_of_each_row(dtm.points())),
        grid_(grid) {
    // A DTM does not smooth, so rounded points leave the same ripples in it as a grid of that step.
    for (const double step : rounding_steps(dtm.points())) rounding_ = std::hypot(rounding_, step / 2);
    half_diagonal_ = rounding_;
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

  double rounding_level() const override { return rounding_; }

  Jumps jumps() const override {
    std::vector<double> values(clumps().mass().size());
    dtm_.evaluate(clumps().points(), values);
    return {std::exp(kJumpDeviations / std::sqrt(std::max(draws_in_a_ball_, 1.0))), median(values),
            std::round(draws_in_a_ball_) < kDrawsInACluster};
  }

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
    const double rows = std::min<double>(effective_rows(dtm.weights()), dtm.weights().size());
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
  double draws_in_a_ball_;
  std::optional<Grid> grid_;
  DtmGrid nodes_{};
  double rounding_ = 0;  // The most that it moved a point.
  double half_diagonal_ = 0;
};

}  // namespace

std::unique_ptr<Resampler> dtm_resampler(const DtmFilter& dtm, const std::optional<Grid>& grid) {
  return std::make_unique<DtmResampler>(dtm, grid);
}

}  // namespace rkpd
