#pragma once

#include <vector>

#include "density/defaults/sites.hpp"

namespace rkpd {

/// A ball that holds much of the mass and has next to none around it, as a microscope's marker bead does.
struct Bead {
  std::vector<double> centre;
  double radius = 0;
  /// A sample of the sites outside it, row by row. Empty if there is no bead.
  std::vector<double> rest;
};

Bead find_bead(const Sites& sites);

}  // namespace rkpd
