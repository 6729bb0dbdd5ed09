#include "density/sums/lattice.hpp"

#include <cmath>
#include <limits>

#include "density/sums/banded_map.hpp"
#include "support/arrays.hpp"

namespace rkpd {
namespace {

using simd::Run;

// Work worth a task of its own, in nanoseconds.
constexpr double kTaskCost = 2e5;
constexpr std::size_t kMaxPieces = 16;

double window_nodes(const Window& window, std::size_t dim) { return std::pow(window.width, dim); }
double spread_cost(const Window& window, std::size_t dim) {
  return 4.0 * dim + 0.12 * window_nodes(window, dim);
}
double interpolation_cost(const Window& window, std::size_t dim) {
  return 3.0 * dim + 0.08 * window_nodes(window, dim);
}

// Cuts a run of sources at the tree's own splits, which leaves the parts with disjoint boxes.
void cut(const KdTree& tree, KdTree::NodeId id, Sources sources, std::size_t limit,
         std::vector<Sources>& parts) {
  const KdTree::Node& node = tree.node(id);
  if (sources.size() > limit && !node.is_leaf()) {
    const std::size_t middle = sources.before(tree.node(node.left).end);
    cut(tree, node.left, sources.part(0, middle), limit, parts);
    cut(tree, node.right, sources.part(middle, sources.size()), limit, parts);
    return;
  }
  for (std::size_t begin = 0; begin < sources.size(); begin += limit) {
    parts.push_back(sources.part(begin, std::min(sources.size(), begin + limit)));
  }
}

// Runs of positions that hold every point in a region, in tasks of `grain` points.
std::vector<std::vector<Run>> runs_in(const KdTree& tree, const Box& region, Row grain) {
  std::vector<std::vector<Run>> tasks;
  Row room = 0;
  for_nodes_in(tree, region, 0, [&](const KdTree::Node& node, const Box&) {
    for (Row begin = node.begin; begin < node.end;) {
      if (room == 0) {
        tasks.emplace_back();
        room = grain;
      }
      const Row end = std::min(node.end, begin + room);
      tasks.back().push_back({begin, end});
      room -= end - begin;
      begin = end;
    }
  });
  return tasks;
}

}  // namespace

void Lattice::cover(const Box& box, Index& first, Index& shape) const {
  for (std::size_t axis = 0; axis < box.dim; ++axis) {
    first[axis] = static_cast<std::int64_t>(place(axis, box.low[axis]));
    shape[axis] =
        static_cast<std::int64_t>(place(axis, box.high[axis])) - first[axis] + layer_->window->width;
  }
}

simd::LatticeView Lattice::view(NodeArray& array) const {
  simd::LatticeView view{static_cast<int>(array.dim),
                         layer_->window->width,
                         layer_->window->coefficients.data(),
                         inverse_step_,
                         {},
                         {},
                         {},
                         {},
                         array.data()};
  std::copy(origin_.begin(), origin_.end(), view.origin);
  std::copy(array.first.begin(), array.first.end(), view.first);
  std::copy(array.shape.begin(), array.shape.end(), view.shape);
  std::copy(array.stride.begin(), array.stride.end(), view.stride);
  return view;
}

void Lattice::spread_into(NodeArray& array, const KdTree& tree, Sources sources, const Box& box) const {
  Index first{}, shape{};
  cover(box, first, shape);
  array.reshape(box.dim, first, shape);
  fill_zeros({array.data(), array.size() + simd::kProductColumns});
  const auto grain = static_cast<std::size_t>(100 * kTaskCost / spread_cost(*layer_->window, box.dim));
  for (std::size_t begin = 0; begin < sources.size(); begin += grain) {
    checkpoint();
    simd::kernels<simd::LatticeKernels>().spread(view(array), tree.axis(0), tree.stride(),
                                                 &sources.positions[begin], &sources.weights[begin],
                                                 std::min(grain, sources.size() - begin));
  }
}

// Threads spread pieces onto lattices of their own. The pieces do not depend on the number of threads, and
// are added in order, so neither does the result.
void Lattice::spread(const Layer& layer, const KdTree& tree, Sources sources, const Box& box) {
  layer_ = &layer;
  inverse_step_ = 1 / layer.step;
  origin_ = box.widened(layer.reach).low;

  const auto worthwhile = static_cast<std::size_t>(kTaskCost / spread_cost(*layer_->window, box.dim));
  const std::size_t limit = std::max({worthwhile, std::size_t{1024}, sources.size() / kMaxPieces * 2});
  if (sources.size() <= limit) return spread_into(values_, tree, sources, box);

  std::vector<Sources> parts;
  cut(tree, KdTree::kRoot, sources, limit, parts);
  if (pieces_.size() < parts.size()) pieces_.resize(parts.size());
  parallel_tasks(parts.size(),
                 [&](std::size_t i) { spread_into(pieces_[i], tree, parts[i], bounds(tree, parts[i])); });
  spread_into(values_, tree, {}, box);
  add_arrays(std::span(pieces_).first(parts.size()), values_);
}

// Replaces the values by a sum over the terms, each a product of band(taps, axis) over the axes.
template <class MakeBand>
void Lattice::apply_separable(std::span<const Taps> terms, const Index& shape, const MakeBand& band) {
  // The axes that shrink go first, so that no array on the way is larger than both ends.
  std::vector<std::size_t> axes(values_.dim);
  std::iota(axes.begin(), axes.end(), 0);
  std::stable_partition(axes.begin(), axes.end(),
                        [&](std::size_t axis) { return shape[axis] <= values_.shape[axis]; });
  for (const Taps& taps : terms) {
    apply_band(band(taps, axes[0]), axes[0], values_, image_);
    // The last term frees the values' memory, which keeps a single Gaussian to two arrays.
    NodeArray& spare = &taps == &terms.back() ? values_ : spare_;
    for (const std::size_t axis : std::span(axes).subspan(1)) {
      apply_band(band(taps, axis), axis, image_, spare);
      std::swap(image_, spare);
    }
    if (&taps != &terms.front()) add_arrays({&total_, 1}, image_);
    std::swap(image_, &taps == &terms.back() ? values_ : total_);
  }
}

void Lattice::convolve(const Index& first, const Index& shape) {
  apply_separable(layer_->taps, shape, [&](const Taps& taps, std::size_t axis) {
    const auto row = [&taps](std::int64_t node, double* coefficients) {
      std::copy(taps.begin(), taps.end(), coefficients);
      return node - std::ssize(taps) / 2;
    };
    return BandedMap{first[axis], shape[axis], static_cast<int>(taps.size()), row};
  });
}

void Lattice::interpolate(const Box& region, const KdTree& targets, std::span<double> sums) {
  Index first{}, shape{};
  cover(region, first, shape);
  convolve(first, shape);
  const auto tasks = runs_in(
      targets, region, static_cast<Row>(kTaskCost / 8 / interpolation_cost(*layer_->window, region.dim)) + 1);
  const simd::LatticeView lattice = view(values_);
  parallel_tasks(tasks.size(), [&](std::size_t task) {
    for (const Run& run : tasks[task])
      simd::kernels<simd::LatticeKernels>().interpolate(lattice, targets.axis(0), targets.stride(), run.begin,
                                                        run.end, sums.data());
  });
}

NodeView Lattice::resample(const Frame& frame, const Index& first, const Index& shape) {
  const Window& window = *layer_->window;
  const auto node_place = [&](std::size_t axis, std::int64_t node) {
    return place(axis, frame.origin[axis]) + node * frame.step[axis] * inverse_step_;
  };
  const auto cell = [](double at) { return static_cast<std::int64_t>(std::floor(at)); };

  Index own_first{}, own_shape{};
  double growth = 1;
  for (std::size_t axis = 0; axis < values_.dim; ++axis) {
    own_first[axis] = cell(node_place(axis, first[axis]));
    own_shape[axis] = cell(node_place(axis, first[axis] + shape[axis] - 1)) - own_first[axis] + window.width;
    growth *= static_cast<double>(shape[axis]) / own_shape[axis];
  }
  // Several terms are best added up where the nodes are fewer.
  const Taps identity{1};
  std::span<const Taps> terms = layer_->taps;
  if (terms.size() > 1 && growth > 1) {
    convolve(own_first, own_shape);
    terms = {&identity, 1};
  }

  // The convolution and the interpolation in one band, which halves the passes over memory.
  apply_separable(terms, shape, [&](const Taps& taps, std::size_t axis) {
    const int length = window.width + static_cast<int>(taps.size()) - 1;
    const auto row = [&, axis, length](std::int64_t node, double* coefficients) {
      const double at = node_place(axis, node);
      double weights[simd::kWide];
      window.weights(at - std::floor(at), weights);
      std::fill_n(coefficients, length, 0.0);
      for (int i = 0; i < window.width; ++i) {
        for (std::size_t tap = 0; tap < taps.size(); ++tap) coefficients[i + tap] += weights[i] * taps[tap];
      }
      return cell(at) - std::ssize(taps) / 2;
    };
    return BandedMap{first[axis], shape[axis], length, row};
  });
  return NodeView::of(values_);
}

LatticeCosts::LatticeCosts(const Layer& layer, std::size_t dim)
    : per_source(spread_cost(*layer.window, dim)),
      per_target(interpolation_cost(*layer.window, dim)),
      width_(layer.window->width),
      step_(layer.step),
      terms_(layer.taps.size()) {
  for (const Taps& taps : layer.taps) taps_ += taps.size();
}

double LatticeCosts::convolution(const Box& box, const Box& region, const Location& step) const {
  constexpr double kMaxNodesByDim[] = {1 << 14, 1 << 18, 1 << 22, 1 << 24};
  constexpr double kSetUp = 3000, kPerBandRow = 40, kPerSourceNode = 1, kPerTap = 0.06;
  const auto source_side = [&](std::size_t axis) { return box.side(axis) / step_ + width_; };
  double source_nodes = 1, outputs = 0, rows = 0;
  for (std::size_t axis = 0; axis < box.dim; ++axis) source_nodes *= source_side(axis);
  double nodes = source_nodes;
  for (std::size_t axis = 0; axis < box.dim; ++axis) {
    const double side =
        step[axis] > step_ ? region.side(axis) / step[axis] + 1 : region.side(axis) / step_ + width_;
    nodes *= side / source_side(axis);
    outputs += nodes;
    rows += side;
  }
  if (!(std::max(source_nodes, nodes) <= kMaxNodesByDim[box.dim - 1]))
    return std::numeric_limits<double>::infinity();
  return terms_ * (kSetUp + kPerBandRow * rows) + kPerSourceNode * source_nodes +
         kPerTap * outputs * (taps_ + terms_ * width_);
}

}  // namespace rkpd
