#include "density/sums/sources.hpp"

namespace rkpd {

Box bounds(const KdTree& tree, Sources sources) {
  Box box{tree.dim()};
  for (std::size_t axis = 0; axis < box.dim; ++axis) {
    const double* coordinates = tree.axis(axis);
    double low = coordinates[sources.positions[0]], high = low;
    for (const Row position : sources.positions) {
      low = std::min(low, coordinates[position]);
      high = std::max(high, coordinates[position]);
    }
    box.low[axis] = low;
    box.high[axis] = high;
  }
  return box;
}

Sources SourceList::join(std::span<const Sources> runs) {
  SourceList joined;
  for (const Sources& run : runs) {
    joined.positions_.insert(joined.positions_.end(), run.positions.begin(), run.positions.end());
    joined.weights_.insert(joined.weights_.end(), run.weights.begin(), run.weights.end());
  }
  *this = std::move(joined);
  return {positions_, weights_};
}

}  // namespace rkpd
