#include "rkpd/grid.hpp"

#include <cmath>
#include <functional>
#include <numeric>

#include "support/checks.hpp"
#include "support/field.hpp"

namespace rkpd {

Grid::Grid(std::vector<double> lower, std::vector<double> step, std::vector<std::int64_t> shape)
    : lower_(std::move(lower)), step_(std::move(step)), shape_(std::move(shape)) {
  require(dim() >= 1 && dim() <= kMaxGridDim, "the grid has ", dim(), " axes; it must have 1 to ",
          kMaxGridDim);
  require(lower_.size() == dim() && step_.size() == dim(), "the grid's lower, step and shape have ",
          lower_.size(), ", ", step_.size(), " and ", dim(), " entries; give one of each for each axis");
  double nodes = 1;
  for (std::size_t axis = 0; axis < dim(); ++axis) {
    check_positive(step_[axis], "the grid's step");
    require(shape_[axis] >= 1, "the grid's shape has ", shape_[axis], " nodes on axis ", axis,
            "; it needs at least one");
    require(std::isfinite(lower_[axis] + step_[axis] * shape_[axis]), "the grid's axis ", axis, " starts at ",
            lower_[axis], " with step ", step_[axis], "; its nodes must be finite");
    nodes *= shape_[axis];
  }
  require(nodes <= kMaxNodes, "the grid has ", nodes, " nodes, past the limit of ", kMaxNodes,
          "; use a larger step or a smaller region");
}

std::size_t Grid::size() const {
  return std::accumulate(shape_.begin(), shape_.end(), std::int64_t{1}, std::multiplies<>());
}

}  // namespace rkpd
