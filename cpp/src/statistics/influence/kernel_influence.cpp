#include <algorithm>
#include <cmath>
#include <mutex>

#include "statistics/influence/filter_influence.hpp"
#include "statistics/influence/linearized_fit.hpp"

namespace rkpd {
namespace {

// phi(z) (Phi(x) - f): how hard each point pulls on the fit.
Elements pulls(const LinearizedFit& fit, Points points) {
  Elements pulls{points, fit.values(points), {}};
  for (double& entry : pulls.at_place) {
    entry = fit.phi(entry);
    pulls.of_density.push_back(-entry);
  }
  return pulls;
}

// What a change of f is multiplied by to give that of the filter function at each place. For the kernel
// distance |Phi(y) - f|, it is the unit vector from Phi(y) to f.
Elements gradients(const Filter& filter, const LinearizedFit& fit, Points places) {
  const std::size_t size = places.size();
  if (filter.superlevel())
    return {places, std::vector(size, filter.density()->height()), std::vector(size, 0.0)};
  Elements gradients{places, {}, fit.values(places)};
  for (double& entry : gradients.of_density) {
    entry = 1 / filter.level(entry);
    gradients.at_place.push_back(-entry);
  }
  return gradients;
}

// For each pull, the largest change among the gradients. H is symmetric, so the fewer of the two are solved
// for.
std::vector<double> largest_changes(const LinearizedFit& fit, const Elements& pulls,
                                    const Elements& gradients) {
  std::vector<double> changes(pulls.size());
  if (gradients.size() == 0) return changes;
  const bool by_pull = pulls.size() <= gradients.size();
  const Stage stage("solving for the influence");
  std::mutex mutex;
  double done = 0;
  fit.products(by_pull ? pulls : gradients, by_pull ? gradients : pulls,
               [&](std::size_t i, std::span<const double> row) {
                 std::unique_lock lock(mutex);
                 for (std::size_t j = 0; j < row.size(); ++j) {
                   double& change = changes[by_pull ? i : j];
                   change = std::max(change, std::abs(row[j]));
                 }
                 const double fraction =
                     ++done / static_cast<double>(std::min(pulls.size(), gradients.size()));
                 lock.unlock();
                 stage.advance(fraction);
               });
  return changes;
}

// For each point, the height of its kernel where the diagram sees that start a new component, and else 0.
std::vector<double> new_peaks(const KernelDensity& density, const LinearizedFit& fit, Points points,
                              const std::optional<Grid>& grid) {
  std::vector<double> nodes(points.coordinates.begin(), points.coordinates.end());
  for (std::size_t i = 0; grid && i < nodes.size(); ++i) {
    const std::size_t axis = i % points.dim;
    const double lower = grid->lower()[axis], step = grid->step()[axis];
    nodes[i] = lower + step * std::clamp(std::round((nodes[i] - lower) / step), 0.0,
                                         static_cast<double>(grid->shape()[axis] - 1));
  }
  const double floor = density.fit().tol * fit.peak();
  const std::vector<double> values = fit.values({nodes, points.dim});
  std::vector<double> peaks(points.size());
  parallel_for(points.size(), 1024, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      if (values[i] > floor) continue;
      const double distance = distance_between(points[i], &nodes[i * points.dim], points.dim);
      peaks[i] = density.kernel()(distance);
    }
  });
  return peaks;
}

}  // namespace

std::vector<double> kernel_influence(const Filter& filter, Points point, Points query) {
  const LinearizedFit fit(*filter.density());
  std::vector<double> changes;
  fit.products(pulls(fit, point), gradients(filter, fit, query),
               [&](std::size_t, std::span<const double> row) { changes.assign(row.begin(), row.end()); });
  return changes;
}

std::vector<double> kernel_persistence_influence(const Filter& filter, Points points, const BarEnds& ends,
                                                 const std::optional<Grid>& grid) {
  const KernelDensity& density = *filter.density();
  const LinearizedFit fit(density);
  const Elements from = pulls(fit, points);
  // In empty space a density stays at 0, but its kernel distance moves with |f|. Any place can stand for it.
  const bool empty_space_moves = ends.in_empty_space && !filter.superlevel();
  std::vector<double> places = ends.coordinates;
  if (empty_space_moves) places.insert(places.end(), points[0], points[0] + points.dim);
  Elements to = gradients(filter, fit, {places, points.dim});
  const double slope_in_empty_space = filter.superlevel() ? density.height() : 1 / filter.level(0);
  if (empty_space_moves) {
    to.at_place.back() = 0;
    to.of_density.back() = slope_in_empty_space;
  }
  std::vector<double> changes = largest_changes(fit, from, to);

  // A new bar lies half its length from the diagonal.
  const std::vector<double> peaks = new_peaks(density, fit, points, grid);
  for (std::size_t i = 0; i < changes.size(); ++i)
    changes[i] =
        std::max(changes[i], slope_in_empty_space * peaks[i] * from.at_place[i] / fit.mean_phi() / 2);
  return changes;
}

std::vector<double> kernel_influence_bound(const Filter& filter, Points points) {
  const LinearizedFit fit(*filter.density());
  // The absolute loss has none at all, and rounding leaves it this much.
  constexpr double kLeastCurvature = 1e-9;
  require(fit.mean_curvature() > kLeastCurvature * fit.mean_phi(),
          "the bound needs a loss whose mean rho'' over the points is positive, and this fit's is not; use "
          "the exact persistence influence");
  const double scale = filter.superlevel() ? filter.density()->height() : 1;
  std::vector<double> bounds = fit.values(points);
  for (double& entry : bounds)
    entry = fit.phi(entry) / fit.mean_curvature() * residual(excess_at(entry, fit.squared_norm())) * scale;
  return bounds;
}

}  // namespace rkpd
