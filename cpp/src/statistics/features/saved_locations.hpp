#pragma once

#include <cstddef>
#include <vector>

#include "rkpd/diagram.hpp"

namespace rkpd {

/// The coordinates of the birth and death locations of each dimension.
struct SavedLocations {
  std::size_t dim = 0;
  std::vector<std::vector<double>> births, deaths;
};

/// Gives a diagram back the locations that were stored beside it.
Diagram with_locations(const Diagram& diagram, SavedLocations saved);

}  // namespace rkpd
