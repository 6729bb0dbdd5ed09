#pragma once

#include <vector>

#include "density/defaults/sites.hpp"

namespace rkpd {

/// If at this bandwidth the sites fall into isolated clumps, as repeated sightings of one molecule do, about
/// one position for each clump, row by row. Otherwise none.
std::vector<double> one_of_each_clump(const Sites& sites, double bandwidth);

}  // namespace rkpd
