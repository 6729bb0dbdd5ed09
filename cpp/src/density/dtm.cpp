#include "rkpd/dtm.hpp"

#include <algorithm>
#include <cmath>

#include "density/dtm.hpp"
#include "support/checks.hpp"
#include "support/parallel.hpp"

namespace rkpd {
namespace {

// k / n * n need not be k, and a sliver of the next point matters when that point is far away.
double snap_to_whole(double weight) {
  return std::abs(weight - std::round(weight)) <= 1e-13 * weight ? std::round(weight) : weight;
}

// On the automatic grid, a ball of many points is seen as at least this many clumps. A node then costs the
// same for any size of cloud. The error is of second order in a clump's size, and far below that of the grid.
constexpr double kClumpsPerBall = 128;
// Smaller clumps save little.
constexpr std::size_t kSmallestClump = 4;

// Moves the points of each leaf to their centre of mass, unless they weigh more than `heaviest`.
Neighbours clumps_of(const KdTree& tree, std::span<const double> weights, double heaviest) {
  std::vector<double> centres, totals;
  const auto weight_at = [&](Row position) { return weights[tree.rows()[position]]; };
  const auto add_clump = [&](Row begin, Row end, double total) {
    if (total == 0) return;
    totals.push_back(total);
    for (std::size_t j = 0; j < tree.dim(); ++j) {
      const double* axis = tree.axis(j);
      double offset = 0;
      for (Row i = begin; i < end; ++i) offset += weight_at(i) / total * (axis[i] - axis[begin]);
      centres.push_back(axis[begin] + offset);
    }
  };
  for (const KdTree::NodeId id : tree.leaves()) {
    checkpoint();
    const KdTree::Node& leaf = tree.node(id);
    double total = 0;
    for (Row i = leaf.begin; i < leaf.end; ++i) total += weight_at(i);
    if (total <= heaviest) {
      add_clump(leaf.begin, leaf.end, total);
    } else {
      for (Row i = leaf.begin; i < leaf.end; ++i) add_clump(i, i + 1, weight_at(i));
    }
  }
  return Neighbours(Points{centres, tree.dim()}).with_weights(totals);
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
  field.coarse_above = grid.bulk_extent;
  // The offsets are from the origin. From a far corner, they would round the other nodes together.
  field.tiles.push_back({});
  for (std::size_t j = 0; j < field.dim; ++j) {
    field.offsets[j] = grid.axes[j];
    field.tile_shape[j] = std::ssize(grid.axes[j]);
  }
  require_memory(8.0 * field.tile_size(), "the automatic grid", "give a coarser grid");
  field.values.resize(field.tile_size());
  const GridQueries nodes(grid.axes);
  const auto clump_size = static_cast<std::size_t>(mass_ * weights_.size() / kClumpsPerBall);
  if (clump_size < kSmallestClump) {
    neighbours_.measure(nodes, ball_weight_, Ball::rms_distance, field.values);
  } else {
    const Neighbours clumps = clumps_of(KdTree(points(), clump_size), weights_, 4 * mass_ / kClumpsPerBall);
    clumps.measure(nodes, mass_ * clumps.weight_in(KdTree::kRoot), Ball::rms_distance, field.values);
  }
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
  check_sample(points, options.sample_weight);
  const double mass = options.mass;
  require(mass > 0 && mass <= 1, "mass is ", mass,
          "; it must be above 0 and at most 1, such as k / n for the k nearest of n points");
  require_memory(points.size() * (16.0 * points.dim + 20), "the distance to measure", "take a sample");
  return Dtm(std::make_shared<DtmFilter>(points, options.sample_weight, mass));
}

}  // namespace rkpd
