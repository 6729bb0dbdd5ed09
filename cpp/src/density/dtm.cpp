#include "rkpd/dtm.hpp"

#include <algorithm>
#include <cmath>

#include "density/dtm.hpp"
#include "support/checks.hpp"
#include "support/parallel.hpp"

namespace rkpd {
namespace {

// Five neighbours, as in the paper's experiments, until they are too few to tell a shape from clutter.
double default_mass(double count) { return std::clamp(5 / count, 0.02, 0.1); }

// k / n * n need not be k, and a sliver of the next point matters when that point is far away.
double snap_to_whole(double weight) {
  return std::abs(weight - std::round(weight)) <= 1e-13 * weight ? std::round(weight) : weight;
}

Axes axes_of(const Grid& grid) {
  Axes axes(grid.dim());
  for (std::size_t j = 0; j < grid.dim(); ++j) {
    axes[j].resize(grid.shape()[j]);
    for (std::size_t i = 0; i < axes[j].size(); ++i) axes[j][i] = grid.lower()[j] + i * grid.step()[j];
  }
  return axes;
}

}  // namespace

DtmFilter::DtmFilter(Points points, std::span<const double> sample_weight, double mass)
    : DtmFilter(std::make_shared<Buffer<double>>(points.coordinates.begin(), points.coordinates.end()),
                Neighbours(points), sample_weight, mass) {}

DtmFilter::DtmFilter(std::shared_ptr<const Buffer<double>> coordinates, const Neighbours& neighbours,
                     std::span<const double> sample_weight, double mass)
    : coordinates_(std::move(coordinates)),
      neighbours_(neighbours),
      weights_(neighbours.tree().size(), 1.0),
      mass_(mass) {
  if (!sample_weight.empty()) {
    // With the largest at 1, sums cannot overflow and equal weights take the faster search.
    const double largest = *std::max_element(sample_weight.begin(), sample_weight.end());
    for (std::size_t row = 0; row < weights_.size(); ++row) weights_[row] = sample_weight[row] / largest;
  }
  neighbours_ = neighbours.with_weights(weights_);
  const double total = neighbours_.weight_in(KdTree::kRoot);
  double lightest = 1;
  for (double& weight : weights_) {
    if (weight > 0) lightest = std::min(lightest, weight);
    weight /= total;
  }
  // Any mass below the lightest point's gives the distance function, and a tiny one would underflow.
  ball_weight_ = std::clamp(snap_to_whole(mass * total), lightest, total);
}

DtmFilter DtmFilter::with_weights(std::span<const double> sample_weight) const {
  return {coordinates_, neighbours_, sample_weight, mass_};
}

void DtmFilter::evaluate(Points query, std::span<double> values) const {
  neighbours_.measure(query, ball_weight_, Ball::rms_distance, values);
}

void DtmFilter::evaluate(const Grid& grid, std::span<double> values) const {
  neighbours_.measure(GridQueries(axes_of(grid)), ball_weight_, Ball::rms_distance, values);
}

DtmGrid DtmFilter::automatic_grid() const { return dtm_grid(neighbours_, ball_weight_); }

Field DtmFilter::field_on(const DtmGrid& grid) const {
  Field field;
  field.dim = grid.axes.size();
  // The offsets are from the origin. From a far corner, they would round the other nodes together.
  field.tiles.push_back({});
  for (std::size_t j = 0; j < field.dim; ++j) {
    field.offsets[j] = grid.axes[j];
    field.tile_shape[j] = std::ssize(grid.axes[j]);
  }
  require_memory(8.0 * field.tile_size(), "the automatic grid", "give a coarser grid");
  field.values.resize(field.tile_size());
  neighbours_.measure(GridQueries(grid.axes), ball_weight_, Ball::rms_distance, field.values);
  return field;
}

Field DtmFilter::field(const std::optional<Grid>& grid) const {
  const Stage stage("evaluating the grid");
  if (!grid) return field_on(automatic_grid());
  Field field = dense_field(*grid);
  evaluate(*grid, field.values);
  return field;
}

Dtm::Dtm(std::shared_ptr<const DtmFilter> filter) : FilterFunction(std::move(filter)) {}

double Dtm::mass() const { return static_cast<const DtmFilter&>(*filter()).mass(); }

Dtm dtm(Points points, const DtmOptions& options, const Execution& execution) {
  const ExecutionScope scope(execution);
  const std::span<const double> sample_weight = options.sample_weight;
  check_sample(points, sample_weight);
  const double mass = options.mass.value_or(
      default_mass(points.size() - std::count(sample_weight.begin(), sample_weight.end(), 0.0)));
  require(mass > 0 && mass <= 1, "mass is ", mass,
          "; it must be above 0 and at most 1, such as k / n for the k nearest of n points");
  require_memory(points.size() * (16.0 * points.dim + 20), "the distance to measure", "take a sample");
  return Dtm(std::make_shared<DtmFilter>(points, sample_weight, mass));
}

}  // namespace rkpd
