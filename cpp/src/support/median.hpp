#pragma once

#include <span>

namespace rkpd {

/// As NumPy's: the mean of the middle two of an even count. Needs at least one value, and no NaN.
double median(std::span<const double> values);

}  // namespace rkpd
