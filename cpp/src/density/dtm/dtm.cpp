#include "rkpd/dtm.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "density/dtm/dtm.hpp"
#include "density/dtm/dtm_mass.hpp"
#include "support/arrays.hpp"
#include "support/checks.hpp"
#include "support/parallel.hpp"

namespace rkpd {
namespace {

// A sum of many weights is taken in parts, which keeps its rounding far below the margin of a ball.
constexpr std::size_t kSummedTogether = 1024;

// k / n * n need not be k, and a sliver of the next point matters when that point is far away.
double snap_to_whole(double weight) {
  return std::abs(weight - std::round(weight)) <= 1e-13 * weight ? std::round(weight) : weight;
}

// On the automatic grid, a ball of many points is seen as at least this many clumps. A node then costs the
// same for any size of cloud. The error is of second order in a clump's size, and far below that of the grid.
constexpr double kClumpsPerBall = 128;
// Smaller clumps save little.
constexpr std::size_t kSmallestClump = 4;
// In multiples of a usual clump's weight.
constexpr double kHeaviestClump = 4;

// A cloud with its small, light nodes moved to their centres of mass.
class CoarseCloud {
 public:
  CoarseCloud(const WeightedTree& cloud, std::size_t most_points, double most_weight)
      : cloud_(cloud), most_points_(most_points), most_weight_(most_weight) {
    add(KdTree::kRoot);
  }

  Neighbours neighbours() const {
    return Neighbours(Points{centres_, cloud_.tree().dim()}).with_weights(weights_);
  }

 private:
  void add(KdTree::NodeId id) {
    const KdTree& tree = cloud_.tree();
    const KdTree::Node& node = tree.node(id);
    if (node.size() <= most_points_ && cloud_.weight_in(id) <= most_weight_) {
      add(cloud_.weight_in(id), [&](std::size_t j) { return cloud_.mean(id, j, 0); });
    } else if (node.is_leaf()) {
      for (Row i = node.begin; i < node.end; ++i)
        add(cloud_.weight_at(i), [&](std::size_t j) { return tree.axis(j)[i]; });
    } else {
      if (node.size() > kCheapGrain) checkpoint();
      add(node.left);
      add(node.right);
    }
  }

  template <class Coordinate>
  void add(double weight, const Coordinate& coordinate) {
    if (weight == 0) return;
    weights_.push_back(weight);
    for (std::size_t j = 0; j < cloud_.tree().dim(); ++j) centres_.push_back(coordinate(j));
  }

  const WeightedTree& cloud_;
  std::size_t most_points_;
  double most_weight_;
  std::vector<double> centres_, weights_;
};

// The largest is 1, so that sums cannot overflow and equal weights take the faster search.
Buffer<double> relative_weights(std::span<const double> sample_weight, std::size_t size) {
  Buffer<double> weights(size);
  const double heaviest = largest(sample_weight);
  for_each_index(size, [&](std::size_t row) {
    weights[row] = sample_weight.empty() ? 1 : sample_weight[row] / heaviest;
  });
  return weights;
}

double lightest_of(std::span<const double> weights) {
  return std::accumulate(weights.begin(), weights.end(), 1.0, [](double least, double weight) {
    return weight > 0 ? std::min(least, weight) : least;
  });
}

double resolve_mass(Points points, const DtmOptions& options) {
  if (options.mass) return *options.mass;
  const Stage stage("choosing the mass");
  if (options.sample_weight.empty()) return default_mass(points, {});
  return default_mass(points, relative_weights(options.sample_weight, points.size()));
}

GridAxes axes_of(const Grid& grid) {
  GridAxes axes(grid.dim());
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
      weights_(relative_weights(sample_weight, neighbours.tree().size())),
      mass_(mass) {
  const double total =
      parallel_sum(weights_.size(), kSummedTogether, [&](std::size_t begin, std::size_t end) {
        return std::reduce(weights_.begin() + begin, weights_.begin() + end);
      });
  // Any mass below the lightest point's gives the distance function.
  const double wanted = std::max(snap_to_whole(mass * total), lightest_of(weights_));
  // A tiny weight times a squared distance would underflow, so a ball lighter than 1 becomes the unit. No
  // point can give more than that ball holds.
  const double unit = std::min(wanted, 1.0);
  Buffer<double> in_units(weights_.size());
  for_each_index(weights_.size(), [&](std::size_t row) {
    in_units[row] = std::min(weights_[row] / unit, 1.0);
    weights_[row] /= total;
  });
  neighbours_ = neighbours.with_weights(in_units);
  ball_weight_ = std::min(wanted / unit, neighbours_.weight_in(KdTree::kRoot));
}

DtmFilter DtmFilter::with_weights(std::span<const double> sample_weight) const {
  return {coordinates_, neighbours_, sample_weight, mass_};
}

void DtmFilter::measure(const Neighbours& cloud, const Queries& queries, std::span<double> values) const {
  const double weight = std::min(ball_weight_, cloud.weight_in(KdTree::kRoot));
  cloud.measure(queries, weight, Ball::rms_distance, values);
  require(std::isfinite(largest(values)),
          "the distance to measure overflows; rescale the points and the queries");
}

void DtmFilter::evaluate(Points query, std::span<double> values) const {
  if (query.size() > 0) measure(neighbours_, TreeQueries(WeightedTree(query).tree()), values);
}

void DtmFilter::evaluate(const Grid& grid, std::span<double> values) const {
  measure(neighbours_, GridQueries(axes_of(grid)), values);
}

// CoarseCloud finer than the tree's leaves need a tree of their own.
std::optional<Neighbours> DtmFilter::in_clumps() const {
  const auto size = static_cast<std::size_t>(mass_ * weights_.size() / kClumpsPerBall);
  if (size < kSmallestClump) return std::nullopt;
  const double heaviest = kHeaviestClump * ball_weight_ / kClumpsPerBall;
  if (size >= WeightedTree::kLeafSize) return CoarseCloud(neighbours_, size, heaviest).neighbours();
  const WeightedTree finer(WeightedTree(points(), size), neighbours_.weights_in_input_order());
  return CoarseCloud(finer, size, heaviest).neighbours();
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
  const std::optional<Neighbours> clumps = in_clumps();
  measure(clumps ? *clumps : neighbours_, nodes, field.values);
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
  require_memory(points.size() * (20.0 * points.dim + 48), "the distance to measure", "take a sample");
  const double mass = resolve_mass(points, options);
  require(mass > 0 && mass <= 1, "mass is ", mass,
          "; it must be above 0 and at most 1, such as k / n for the k nearest of n points");
  return Dtm(std::make_shared<DtmFilter>(points, options.sample_weight, mass));
}

}  // namespace rkpd
