#include "density/default_bandwidth.hpp"

#include <algorithm>
#include <cmath>

#include "rkpd/bandwidth.hpp"

namespace rkpd {

double default_bandwidth(Points points, std::span<const double>) {
  const double n = points.size();
  const double k = std::max(5.0, 0.25 * std::pow(n, 4.0 / (points.dim + 4)));
  return knn_bandwidth(points, static_cast<int>(std::min(k, n - 1)));
}

}  // namespace rkpd
