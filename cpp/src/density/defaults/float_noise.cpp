#include "density/defaults/float_noise.hpp"

#include <algorithm>
#include <cmath>

#include "support/arrays.hpp"

namespace rkpd {
namespace {

// No measurement has this many digits. A point is noisy if it differs from the next by less than this share
// of its own size and of the cloud's extent; the second spares a cloud that merely lies far from the origin.
constexpr double kNoise = 1e-11;
// Far coarser than the noise, so that few groups are cut in two.
constexpr int kKeptBits = 28;
constexpr std::size_t kProbes = 256;

}  // namespace

Buffer<double> without_float_noise(const KdTree& tree, std::span<const Row> walk) {
  const std::size_t dim = tree.dim(), stride = 1 + tree.size() / kProbes;
  double extent = 0;
  for (std::size_t j = 0; j < dim; ++j)
    extent = std::max(extent, tree.high(KdTree::kRoot)[j] - tree.low(KdTree::kRoot)[j]);
  std::size_t noisy = 0, distinct = 0;
  double largest_noisy = 0;
  for (std::size_t i = 0; i + 1 < tree.size(); i += stride) {
    double gap = 0, size = 0;
    for (std::size_t j = 0; j < dim; ++j) {
      gap = std::max(gap, std::abs(tree.axis(j)[walk[i + 1]] - tree.axis(j)[walk[i]]));
      size = std::max(size, std::abs(tree.axis(j)[walk[i]]));
    }
    distinct += gap > 0;
    if (gap == 0 || gap >= kNoise * std::min(size, extent)) continue;
    ++noisy;
    largest_noisy = std::max(largest_noisy, size);
  }
  if (2 * noisy <= distinct) return {};

  const double step = std::ldexp(1.0, std::ilogb(std::min(largest_noisy, extent)) - kKeptBits);
  Buffer<double> coordinates(tree.size() * dim);
  for_each_index(tree.size(), [&](std::size_t i) {
    for (std::size_t j = 0; j < dim; ++j)
      coordinates[tree.rows()[i] * dim + j] = tree.axis(j)[i] - std::remainder(tree.axis(j)[i], step);
  });
  return coordinates;
}

}  // namespace rkpd
