#pragma once

#include "density/defaults/counts.hpp"
#include "density/defaults/survey.hpp"

namespace rkpd {

/// The count that clutter gives under a Gaussian of this bandwidth, which is in the sites' lengths.
/// It is 0 if nothing tells clutter from features. See docs/defaults.md.
double clutter_count(const Survey& survey, const Counts& counts, double bandwidth);

}  // namespace rkpd
