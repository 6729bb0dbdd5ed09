#pragma once

#include "spatial/neighbours.hpp"
#include "spatial/queries.hpp"

namespace rkpd {

/// Nodes that span the cloud's bounding box, outside which a DTM's level sets never change shape. They are
/// dense along the bulk of the cloud, and cross any gap to a far point in a bounded number of steps.
struct DtmGrid {
  GridAxes axes;
  double bulk_extent;  ///< The length that the bulk covers, on its longest axis.
};

/// The grid for balls of this weight. It does not depend on the order of the rows.
DtmGrid dtm_grid(const Neighbours& neighbours, double weight);

}  // namespace rkpd
