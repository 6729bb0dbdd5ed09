#include "rkpd/bandwidth_selection.hpp"

#include <algorithm>
#include <cmath>

#include "density/robust_fit.hpp"
#include "statistics/bands/resampler.hpp"
#include "support/checks.hpp"
#include "support/parallel.hpp"

namespace rkpd {
namespace {

// The loss before its knots were fitted.
Loss loss_as_given(const DensityFit& fit) {
  return count_ramp(fit.loss) || fit.knot_quantiles ? Hampel{.quantiles = fit.knot_quantiles} : fit.loss;
}

// The eldest component is there at any bandwidth, and its height alone would always favour the smallest.
double significant_persistence(const Diagram& diagram, const ConfidenceBand& band, Dimension only) {
  double total = 0;
  for (std::size_t dim = 0; dim < diagram.dims(); ++dim) {
    if (only.value_or(dim) != dim) continue;
    for (const Pair bar : diagram[dim].subspan(dim == 0 && !diagram[0].empty() ? 1 : 0))
      total += std::max(0.0, bar.high - band.threshold(bar.low, dim));
  }
  return total;
}

}  // namespace

BandwidthSelection select_bandwidth(const Density& density, const SelectionOptions& options,
                                    const Execution& execution) {
  const ExecutionScope scope(execution);
  const Points points = density.points();
  check_grid(points, options.band.grid);
  require(options.dim.value_or(0) < points.dim, "dim is ", options.dim.value_or(0),
          "; these points have features of dimension 0 to ", points.dim - 1);
  BandwidthSelection selection{density.bandwidth(), options.candidates, {}};
  for (int step = -4; options.candidates.empty() && step <= 2; ++step)
    selection.candidates.push_back(density.bandwidth() * std::exp2(step / 2.0));
  for (const double candidate : selection.candidates) check_positive(candidate, "a candidate bandwidth");

  const Stage stage("comparing bandwidths");
  const DensityFit& fit = density.fit();
  double best = 0;
  for (const double candidate : selection.candidates) {
    stage.advance(static_cast<double>(selection.scores.size()) /
                  static_cast<double>(selection.candidates.size()));
    const Density refit =
        robust_kde(points, {candidate, loss_as_given(fit), fit.kernel, fit.sample_weight, fit.tol});
    const ConfidenceBand band = refit.confidence_band(options.band);
    const double score = significant_persistence(refit.diagram({options.band.grid}), band, options.dim);
    selection.scores.push_back(score);
    if (score > best) selection.bandwidth = candidate;
    best = std::max(best, score);
  }
  return selection;
}

}  // namespace rkpd
