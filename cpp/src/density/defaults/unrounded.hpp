#pragma once

#include <vector>

#include "density/defaults/sites.hpp"

namespace rkpd {

/// A sample of what the cloud may have been before it was rounded, in the sites' lengths.
struct Unrounded {
  /// Row by row. None unless every column is rounded, and many rows have fallen together.
  std::vector<double> positions;
  double largest_step = 0;  ///< 0 if there are no positions.
};

Unrounded undo_rounding(const Sites& sites);

}  // namespace rkpd
