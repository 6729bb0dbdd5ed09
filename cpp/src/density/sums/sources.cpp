#include "density/sums/sources.hpp"

namespace rkpd {

Box bounds(const KdTree& tree, Sources sources) {
  return bounds(tree.dim(), sources.positions,
                [&](Row position, std::size_t axis) { return tree.axis(axis)[position]; });
}

Sources SourceList::concatenate(std::span<const Sources> runs) {
  SourceList joined;
  for (const Sources& run : runs) {
    joined.positions_.insert(joined.positions_.end(), run.positions.begin(), run.positions.end());
    joined.weights_.insert(joined.weights_.end(), run.weights.begin(), run.weights.end());
  }
  *this = std::move(joined);
  return {positions_, weights_};
}

}  // namespace rkpd
