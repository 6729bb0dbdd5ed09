#include "density/clutter.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace rkpd {

// Takes the sparsest twentieth of the points to show the clutter's expected count.
ClutterFit fit_clutter(Points, const KernelSums&, std::span<const double>, std::span<const double> counts) {
  std::vector<double> sorted(counts.begin(), counts.end());
  std::sort(sorted.begin(), sorted.end());
  const double clutter = std::max(0.0, sorted[sorted.size() / 20] - 1);
  const CountRamp ramp{0.5 + clutter, 1 + clutter + std::sqrt(clutter)};
  return {2 * ramp.full < sorted[sorted.size() / 2] ? ramp : kKeepAll, {}};
}

}  // namespace rkpd
