#include <cmath>

#include "rkpd/bandwidth.hpp"
#include "spatial/neighbours.hpp"
#include "support/checks.hpp"
#include "support/median.hpp"
#include "support/parallel.hpp"

namespace rkpd {

double knn_bandwidth(Points points, std::int64_t k, const Execution& execution) {
  const ExecutionScope scope(execution);
  check_sample(points);
  require(points.size() > 1, "points has 1 row, which has no neighbour; give more points, or a bandwidth");
  require(k >= 1 && static_cast<std::size_t>(k) < points.size(), "k is ", k, "; with ", points.size(),
          " points it must be from 1 to ", points.size() - 1);
  const double sigma = median(Neighbours(points).kth_distances(k));
  require(sigma > 0, "the bandwidth sigma(", k, ") is 0, because most rows of points are repeated more than ",
          k, " times; use a larger k, drop the repeats, or give a bandwidth");
  require(std::isfinite(sigma), "the bandwidth sigma(", k, ") overflows; rescale the points");
  return sigma;
}

}  // namespace rkpd
