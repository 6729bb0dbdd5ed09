#include "density/kernel_density.hpp"

#include <cmath>

#include "density/sums/automatic_grid.hpp"
#include "density/sums/automatic_step.hpp"
#include "density/sums/kernel_sums.hpp"
#include "support/arrays.hpp"

namespace rkpd {
namespace {

// A lattice's error can be negative, and a density cannot.
void scale_sums(std::span<double> values, double scale, double floor = 0) {
  parallel_for(values.size(), 2 * kCheapGrain, [=](std::size_t begin, std::size_t end) {
    for (double& value : values.subspan(begin, end - begin)) value = value > floor ? value * scale : 0;
  });
}

}  // namespace

KernelDensity::KernelDensity(Points points, DensityFit fit)
    : dim_(points.dim), coordinates_(points.coordinates.size()), fit_(std::move(fit)) {
  for_each_index(coordinates_.size(), [&](std::size_t i) { coordinates_[i] = points.coordinates[i]; });
}

double KernelDensity::height() const {
  const double log_height = -kernel().log_volume(dim_);
  require(log_height < 709 && log_height > -700, "at bandwidth ", fit_.bandwidth, " in ", dim_,
          " dimensions the density's values are near 1e", std::lround(log_height / std::log(10)),
          ", beyond what a double holds; rescale the points");
  return std::exp(log_height);
}

double KernelDensity::squared_norm() const {
  if (fit_.squared_norm) return *fit_.squared_norm;
  const KdTree tree = summation_tree(points(), kernel());
  const Buffer<double> ordered = to_tree_order(tree, weights());
  const Buffer<double> values = KernelSums(kernel(), tree, tree)(ordered);
  return std::transform_reduce(ordered.begin(), ordered.end(), values.begin(), 0.0);
}

void KernelDensity::sums(Points query, double scale, std::span<double> values) const {
  const KdTree sources = summation_tree(points(), kernel()), targets = summation_tree(query, kernel());
  to_input_order(targets, KernelSums(kernel(), sources, targets)(to_tree_order(sources, weights())), values);
  scale_sums(values, scale);
}

void KernelDensity::unit_sums(const Grid& grid, std::span<double> values) const {
  // One pass does not repay a fine tree: leaves need only be small enough that their lattices fit in a cache.
  constexpr double kLeafBandwidths[] = {2048, 80, 20, 8};
  // Those of a Matern kernel's later layers are finer.
  const double share = fit_.kernel == Kernel::gaussian ? 1 : 0.125;
  const KdTree tree(points(), 64, share * kLeafBandwidths[dim_ - 1] * fit_.bandwidth);
  fill_zeros(values);
  add_grid_sums(kernel(), tree, to_tree_order(tree, weights()), Canvas::over(grid, values));
}

void KernelDensity::sums(const Grid& grid, double scale, std::span<double> values) const {
  unit_sums(grid, values);
  scale_sums(values, scale);
}

Field KernelDensity::sums(const std::optional<Grid>& grid, double scale) const {
  const Stage stage("evaluating the grid");
  Field field =
      grid ? dense_field(*grid)
           : AutomaticGrid(kernel(), automatic_step(kernel(), points(), weights()), points(), weights())
                 .sums(weights());
  if (grid) unit_sums(*grid, field.values);
  finish_density(field, scale, fit_.tol);
  return field;
}

void finish_density(Field& field, double scale, double tol) {
  const double floor = tol * largest(field.values);
  scale_sums(field.values, scale, floor);
  field.is_density = true;
  field.error = floor * scale;
}

}  // namespace rkpd
