#pragma once

#include <optional>
#include <span>
#include <stdexcept>
#include <vector>

#include "density/count_ramp.hpp"
#include "density/defaults/survey.hpp"
#include "density/kirwls.hpp"
#include "rkpd/density.hpp"

namespace rkpd {

/// Fixed knots left no point with any weight.
struct AllRejected : std::invalid_argument {
  using std::invalid_argument::invalid_argument;
};

/// Whether it is Hampel's loss with knots that follow the clutter, on a ramp that is given or yet to be
/// found.
bool is_default(const Loss& loss);
/// The ramp, if the loss holds one.
std::optional<CountRamp> count_ramp(const Loss& loss);

/// Fits the weights for `loss`, and records all but the weights themselves in `fit`. The default loss without
/// a ramp needs the survey of the same points and masses.
Kirwls robust_fit(const KernelSums& sums, std::span<const double> mass, const Loss& loss,
                  const Stopping& stopping, DensityFit& fit, std::optional<Survey> survey = {});

/// The density's weights in input order, with sum 1.
std::vector<double> density_weights(const KdTree& tree, const Kirwls& solver);

}  // namespace rkpd
