#pragma once

#include <span>
#include <vector>

#include "density/defaults/survey.hpp"

namespace rkpd {

/// Those of some sampled sites that lie on features far sparser than is usual for the cloud, row by row.
/// Clutter and the tails of a crowded feature are sparse too, but are neither crests nor islands.
struct SparsePart {
  /// Within `radii` of the anchors lies `mass`, and `usual` is the median radius.
  SparsePart(const Survey& survey, Points anchors, std::span<const double> radii, double mass, double usual);

  std::vector<double> crests;   ///< On curves and surfaces.
  std::vector<double> islands;  ///< Cut off from the crowded sites by emptier space.
  std::vector<double> crowded;  ///< The other end of the scale: no sparser than usual.
};

/// Whether the way from this site to the nearest of the crowded positions leads through emptier space.
bool on_island(const Survey& survey, const double* centre, Points crowded);

/// The widest bandwidth at which the tails of kernels on the crowded positions do not swamp the sparse ones.
double swamping_limit(Points sparse, Points crowded);

}  // namespace rkpd
