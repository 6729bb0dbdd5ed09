#pragma once

#include <span>
#include <vector>

#include "density/defaults/sites.hpp"

namespace rkpd {

/// The region that some sites span: their convex hull, less the outermost.
struct Hull {
  /// The variance along each principal axis that has any. A constant column adds none.
  std::vector<double> variances;
  /// Positions spread over the region, row by row. None if it has too many dimensions to be probed.
  std::vector<double> probes;
};

/// `trim` is the share of the sample that lies beyond each face.
Hull probe_hull(const Sites& sites, std::span<const Row> sample, double trim);

}  // namespace rkpd
