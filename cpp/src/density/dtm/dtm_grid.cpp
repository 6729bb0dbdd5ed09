#include "density/dtm/dtm_grid.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>
#include <utility>
#include <vector>

#include "support/median.hpp"

namespace rkpd {
namespace {

// Cells along the bulk, by dimension. The fewest take a few milliseconds, and the most about a second.
constexpr std::array<double, kMaxGridDim> kFewestCells{2048, 128, 48, 16}, kMostCells{65536, 1024, 128, 24};
// A DTM bends on the scale of its own value, so the step is this share of its value among the points.
constexpr double kStepPerValue = 0.5;
constexpr std::size_t kQuantiles = 512, kProbes = 33;
// A node of the sketch holds at most a quarter of the weight between two quantiles.
constexpr double kSketchShare = 0.25 / kQuantiles;
// In the bulk's length, a gap counts up to this multiple of the gap at this rank.
constexpr double kWidestGap = 8, kWideGapRank = 0.9;

// A stand-in for the cloud, of a few thousand weighted points.
struct Sketch {
  std::vector<double> coordinates, weights;
};

// Sorts the points, so that the order of the rows does not matter.
void sketch_leaf(const Neighbours& neighbours, const KdTree::Node& leaf, Sketch& sketch) {
  std::vector<std::pair<std::vector<double>, double>> points;
  for (Row i = leaf.begin; i < leaf.end; ++i) {
    if (neighbours.weight_at(i) == 0) continue;
    std::vector<double> point(neighbours.tree().dim());
    for (std::size_t j = 0; j < point.size(); ++j) point[j] = neighbours.tree().axis(j)[i];
    points.emplace_back(std::move(point), neighbours.weight_at(i));
  }
  std::sort(points.begin(), points.end());
  for (const auto& [point, weight] : points) {
    sketch.coordinates.insert(sketch.coordinates.end(), point.begin(), point.end());
    sketch.weights.push_back(weight);
  }
}

// Takes the points of a heavy leaf, and two opposite corners of a light node.
void sketch_node(const Neighbours& neighbours, KdTree::NodeId id, Sketch& sketch) {
  const KdTree& tree = neighbours.tree();
  const KdTree::Node& node = tree.node(id);
  const double weight = neighbours.weight_in(id);
  if (weight == 0) return;
  if (weight < neighbours.weight_in(KdTree::kRoot) * kSketchShare && node.size() > 1) {
    sketch.coordinates.insert(sketch.coordinates.end(), tree.low(id), tree.high(id) + tree.dim());
    sketch.weights.insert(sketch.weights.end(), 2, weight / 2);
  } else if (node.is_leaf()) {
    sketch_leaf(neighbours, node, sketch);
  } else {
    sketch_node(neighbours, node.left, sketch);
    sketch_node(neighbours, node.right, sketch);
  }
}

// The entries at `count` evenly spaced shares of the weight.
std::vector<std::size_t> spread_by_weight(std::span<const double> weights, std::size_t count) {
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  std::vector<std::size_t> chosen;
  double held = 0;
  for (std::size_t i = 0; i < weights.size(); ++i) {
    held += weights[i];
    while (chosen.size() < count && chosen.size() + 0.5 <= held / total * count) chosen.push_back(i);
  }
  return chosen;
}

// The distinct quantiles of one coordinate, and its two extremes.
std::vector<double> quantiles_of(const Sketch& sketch, std::size_t dim, std::size_t axis) {
  std::vector<std::pair<double, double>> sorted(sketch.weights.size());
  for (std::size_t i = 0; i < sketch.weights.size(); ++i) {
    sorted[i] = {sketch.coordinates[i * dim + axis], sketch.weights[i]};
  }
  std::sort(sorted.begin(), sorted.end());
  std::vector<double> weights(sorted.size()), quantiles{sorted.front().first};
  std::transform(sorted.begin(), sorted.end(), weights.begin(), [](auto entry) { return entry.second; });
  for (const std::size_t i : spread_by_weight(weights, kQuantiles)) quantiles.push_back(sorted[i].first);
  quantiles.push_back(sorted.back().first);
  quantiles.erase(std::unique(quantiles.begin(), quantiles.end()), quantiles.end());
  return quantiles;
}

std::vector<double> gaps_between(const std::vector<double>& quantiles) {
  std::vector<double> gaps(quantiles.size() - 1);
  std::transform(quantiles.begin() + 1, quantiles.end(), quantiles.begin(), gaps.begin(), std::minus<>());
  return gaps;
}

// The range, less the excess of its widest gaps.
double covered_length(const std::vector<double>& quantiles) {
  std::vector<double> gaps = gaps_between(quantiles);
  if (gaps.empty()) return 0;
  std::sort(gaps.begin(), gaps.end());
  const double widest = kWidestGap * gaps[static_cast<std::size_t>(kWideGapRank * (gaps.size() - 1))];
  return std::accumulate(gaps.begin(), gaps.end(), 0.0,
                         [&](double total, double gap) { return total + std::min(gap, widest); });
}

// Of at least three points, since the plain distance function is 0 at them all.
double typical_value(const Neighbours& neighbours, double weight, const Sketch& sketch) {
  const Points points{sketch.coordinates, neighbours.tree().dim()};
  std::vector<double> probes;
  for (const std::size_t i : spread_by_weight(sketch.weights, kProbes)) {
    probes.insert(probes.end(), points[i], points[i] + points.dim);
  }
  std::vector<double> values(probes.size() / points.dim);
  const double total = neighbours.weight_in(KdTree::kRoot);
  const double several = std::min(total, 3 * total / neighbours.tree().size());
  neighbours.measure({probes, points.dim}, std::max(weight, several), Ball::rms_distance, values);
  return median(values);
}

// The most cells that one gap may have, so that all gaps together add no more than `spare` to the bulk's.
double cells_for_a_gap(const std::vector<double>& gaps, double step, double cells, double spare) {
  const auto total = [&](double limit) {
    return std::accumulate(gaps.begin(), gaps.end(), 0.0,
                           [&](double sum, double gap) { return sum + std::min(gap / step, limit); });
  };
  double limit = spare / 2;
  while (total(limit) > cells + spare) limit *= 0.8;
  return limit;
}

// Places a node each time that the cells granted to the stretches so far add up to one more.
class AxisBuilder {
 public:
  explicit AxisBuilder(double start) : nodes_{start}, reached_(start) {}

  void extend(double end, double cells) {
    for (; due_ < cells; ++due_) place(std::lerp(reached_, end, due_ / cells));
    due_ -= cells;
    reached_ = end;
  }

  // Half of the cells are even. The others grow geometrically from both ends, where the points are.
  void cross(double end, double cells, double first_step) {
    const double start = reached_, half = end / 2 - start / 2;
    const int stretches = std::ceil(cells / 4);
    const auto offset = [&](int i) {
      return std::exp(std::lerp(std::log(first_step), std::log(half), static_cast<double>(i) / stretches));
    };
    const auto stretch_to = [&](double to) {
      to = std::clamp(to, reached_, end);
      extend(to, cells / 4 * (1.0 / stretches + (to - reached_) / half));
    };
    for (int i = 1; i <= stretches; ++i) stretch_to(start + offset(i));
    for (int i = stretches - 1; i > 0; --i) stretch_to(end - offset(i));
    stretch_to(end);
  }

  std::vector<double> finish() {
    place(reached_);
    return std::move(nodes_);
  }

 private:
  void place(double node) {
    if (node > nodes_.back()) nodes_.push_back(node);
  }

  std::vector<double> nodes_;
  double reached_;
  double due_ = 1;
};

std::vector<double> lay_axis(const std::vector<double>& quantiles, double step, double cells, double spare) {
  const std::vector<double> gaps = gaps_between(quantiles);
  const double most = cells_for_a_gap(gaps, step, cells, spare);
  // Some cells follow the weight alone, for a part of the cloud that is tiny beside the rest.
  const double fewest = spare / 2 / std::max(gaps.size(), kQuantiles / 16);
  AxisBuilder axis(quantiles.front());
  for (std::size_t i = 0; i < gaps.size(); ++i) {
    if (gaps[i] / step > most) {
      axis.cross(quantiles[i + 1], most, std::min(step, gaps[i] / 2));
    } else {
      axis.extend(quantiles[i + 1], std::max(gaps[i] / step, fewest));
    }
  }
  return axis.finish();
}

}  // namespace

DtmGrid dtm_grid(const Neighbours& neighbours, double weight) {
  const std::size_t dim = neighbours.tree().dim();
  Sketch sketch;
  sketch_node(neighbours, KdTree::kRoot, sketch);
  DtmGrid grid{};
  for (std::size_t j = 0; j < dim; ++j) {
    grid.axes.push_back(quantiles_of(sketch, dim, j));
    grid.bulk_extent = std::max(grid.bulk_extent, covered_length(grid.axes[j]));
  }
  if (grid.bulk_extent == 0) return grid;
  const double wanted = grid.bulk_extent / (kStepPerValue * typical_value(neighbours, weight, sketch));
  const double cells = std::clamp(std::round(wanted), kFewestCells[dim - 1], kMostCells[dim - 1]);
  const double step = std::max(grid.bulk_extent / cells, std::numeric_limits<double>::denorm_min());
  for (std::vector<double>& axis : grid.axes) axis = lay_axis(axis, step, cells, kFewestCells[dim - 1]);
  return grid;
}

}  // namespace rkpd
