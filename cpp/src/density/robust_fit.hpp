#pragma once

#include <optional>
#include <span>
#include <vector>

#include "density/defaults/survey.hpp"
#include "density/kirwls.hpp"
#include "rkpd/density.hpp"

namespace rkpd {

/// Fits the weights for `loss`, and records all but the weights themselves in `fit`. The default loss takes
/// `fit.count_ramp` if that is set, and else fits it to the clutter of `points` and `fit.sample_weight`,
/// which are in input order. Pass their survey if there is one already.
Kirwls robust_fit(Points points, const KernelSums& sums, std::span<const double> mass, const Loss& loss,
                  const Stopping& stopping, DensityFit& fit, std::optional<Survey> survey = {});

/// The density's weights in input order, with sum 1.
std::vector<double> density_weights(const KdTree& tree, const Kirwls& solver);

}  // namespace rkpd
