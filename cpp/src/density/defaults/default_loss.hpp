#pragma once

#include <optional>
#include <span>

#include "density/count_ramp.hpp"
#include "density/defaults/survey.hpp"
#include "density/kirwls.hpp"

namespace rkpd {

struct RampFit {
  Kirwls solver;
  CountRamp ramp;
};

/// Iterates from the plain KDE. If the ramp would reject every point, the result has `kKeepAll` instead.
RampFit fit_ramp(const KernelSums& sums, std::span<const double> mass, CountRamp ramp,
                 const Stopping& stopping);

/// Finds the ramp that parts clutter from features, and fits it; see docs/defaults.md. `mass` holds the
/// survey's sample weights in tree order. The survey is freed before the iteration, to lower the peak memory.
RampFit fit_default_loss(const KernelSums& sums, std::span<const double> mass, std::optional<Survey> survey,
                         const Stopping& stopping);

}  // namespace rkpd
