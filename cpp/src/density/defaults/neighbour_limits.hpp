#pragma once

#include "density/defaults/survey.hpp"

namespace rkpd {

/// The range of bandwidths that the distances between neighbours allow, in the sites' lengths.
struct NeighbourLimits {
  /// The usual bandwidth suits most of the sites. The widest is larger if some lie on much sparser features.
  double narrowest, usual, widest;
  /// No gap that the widest could close has ends farther apart than this many sites.
  double reach;
};

NeighbourLimits neighbour_limits(const Survey& survey);

}  // namespace rkpd
