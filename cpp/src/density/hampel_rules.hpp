#pragma once

#include <array>

#include "density/count_ramp.hpp"
#include "density/kirwls.hpp"

namespace rkpd {

/// The knots at which the present fit gives the ramp's counts.
HampelKnots knots_at_counts(const Kirwls& fit, CountRamp ramp);

/// The knots at quantiles of the present fit's residuals, which are known to within `tol` of their counts.
HampelKnots knots_at_quantiles(const Kirwls& fit, const std::array<double, 3>& quantiles, double tol);

}  // namespace rkpd
