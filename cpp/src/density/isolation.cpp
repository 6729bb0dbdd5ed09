#include "density/isolation.hpp"

#include <algorithm>
#include <limits>

#include "density/sums/kernel_sums.hpp"
#include "support/arrays.hpp"

namespace rkpd {
namespace {

constexpr std::size_t kProbes = 8;
// A Gaussian has about this value at this distance.
constexpr double kTouchingCount = 0.01, kTouchingBandwidths = 3;

bool has_mass(std::span<const double> mass, std::size_t row) { return mass.empty() || mass[row] > 0; }

// Looks from the first row with mass, from `row` on.
bool has_neighbour(Points points, std::span<const double> mass, std::size_t row, double distance) {
  while (row < points.size() && !has_mass(mass, row)) ++row;
  if (row == points.size()) return false;
  for (std::size_t other = 0; other < points.size(); ++other) {
    double squared = 0;
    for (std::size_t axis = 0; axis < points.dim; ++axis) {
      const double gap = (points[row][axis] - points[other][axis]) / distance;
      squared += gap * gap;
    }
    if (squared < 1 && squared > 0 && has_mass(mass, other)) return true;
  }
  return false;
}

// One row with mass from each place. In this tree a leaf is small or all one place.
Buffer<double> distinct_places(Points points, std::span<const double> mass) {
  const KdTree tree(points, 16, std::numeric_limits<double>::denorm_min());
  Buffer<double> places;
  for (const KdTree::NodeId leaf : tree.leaves()) {
    checkpoint();
    const std::size_t first = places.size();
    for (const Row row : tree.rows().subspan(tree.node(leaf).begin, tree.node(leaf).size())) {
      const double *begin = points[row], *end = begin + points.dim;
      bool is_new = has_mass(mass, row);
      for (std::size_t at = first; is_new && at < places.size(); at += points.dim)
        is_new = !std::equal(begin, end, &places[at]);
      if (is_new) places.insert(places.end(), begin, end);
    }
  }
  return places;
}

}  // namespace

bool every_point_alone(Points points, std::span<const double> mass, const ScaledKernel& kernel) {
  // Nearly always a few rows settle it, which saves a plain KDE a pass of sums.
  for (std::size_t probe = 0; probe < kProbes; ++probe, checkpoint()) {
    if (has_neighbour(points, mass, probe * points.size() / kProbes, kTouchingBandwidths * kernel.bandwidth))
      return false;
  }
  const Buffer<double> places = distinct_places(points, mass);
  if (places.size() == points.dim) return false;
  const KdTree tree = summation_tree({places, points.dim}, kernel);
  return largest(KernelSums(kernel, tree, tree)({})) < 1 + kTouchingCount;
}

}  // namespace rkpd
