#include "density/sums/lattice.hpp"

#include <cmath>
#include <limits>

#include "support/arrays.hpp"

namespace rkpd {
namespace {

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

}  // namespace

void Lattice::cover(const Box& box, Index& first, Index& shape) const {
  for (std::size_t axis = 0; axis < box.dim; ++axis) {
    first[axis] = static_cast<std::int64_t>(place(axis, box.low[axis]));
    shape[axis] = static_cast<std::int64_t>(place(axis, box.high[axis])) - first[axis] + window_->width;
  }
}

simd::LatticeView Lattice::view(NodeArray& array) const {
  simd::LatticeView view{static_cast<int>(array.dim),
                         window_->width,
                         window_->coefficients.data(),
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
  const auto grain = static_cast<std::size_t>(100 * kTaskCost / spread_cost(*window_, box.dim));
  for (std::size_t begin = 0; begin < sources.size(); begin += grain) {
    checkpoint();
    simd::kernels<simd::LatticeKernels>().spread(view(array), tree.axis(0), tree.stride(),
                                                 &sources.positions[begin], &sources.weights[begin],
                                                 std::min(grain, sources.size() - begin));
  }
}

// Threads spread pieces onto lattices of their own. The pieces do not depend on the number of threads, and
// are added in order, so neither does the result.
void Lattice::spread(const GaussianTerm& term, double reach, const KdTree& tree, Sources sources,
                     const Box& box) {
  window_ = &gaussian_window(term.kernel.precise());
  inverse_step_ = 1 / (window_->step * term.kernel.bandwidth);
  origin_ = box.widened(reach).low;
  weight_ = term.weight;

  const auto worthwhile = static_cast<std::size_t>(2 * kTaskCost / spread_cost(*window_, box.dim));
  const std::size_t limit = std::max({worthwhile, std::size_t{1024}, sources.size() / kMaxPieces * 2});
  if (sources.size() <= limit) return spread_into(values_, tree, sources, box);

  std::vector<Sources> parts;
  cut(tree, KdTree::kRoot, sources, limit, parts);
  if (pieces_.size() < parts.size()) pieces_.resize(parts.size());
  parallel_tasks(parts.size(),
                 [&](std::size_t i) { spread_into(pieces_[i], tree, parts[i], bounds(tree, parts[i])); });
  spread_into(values_, tree, {}, box);
  parallel_for(values_.shape[0], 1 + kCheapGrain / values_.stride[0],
               [&](std::size_t begin, std::size_t end) {
                 NodeView slab = NodeView::of(values_);
                 slab.first[0] += begin;
                 slab.shape[0] = end - begin;
                 slab.values += begin * slab.stride[0];
                 for (std::size_t i = 0; i < parts.size(); ++i)
                   add_common(box.dim, NodeView::of(pieces_[i]), slab);
               });
}

void Lattice::convolve(const Box& region) {
  Index first{}, shape{};
  cover(region, first, shape);
  for (std::size_t axis = 0; axis < region.dim; ++axis) {
    const auto row = [&, scale = axis == 0 ? weight_ : 1.0](std::int64_t node, double* coefficients) {
      for (const double tap : window_->taps) *coefficients++ = scale * tap;
      return node - window_->radius;
    };
    apply_band({first[axis], shape[axis], 2 * window_->radius + 1, row}, axis, values_, spare_);
  }
}

void Lattice::interpolate(const Box& region, const KdTree& targets, std::span<double> sums) {
  convolve(region);
  const auto grain = static_cast<Row>(kTaskCost / 4 / interpolation_cost(*window_, region.dim)) + 1;
  std::vector<std::pair<Row, Row>> runs;
  std::vector<std::size_t> task_starts;
  Row room = 0;
  for_nodes_in(targets, region, 0, [&](const KdTree::Node& node, const Box&) {
    for (Row begin = node.begin; begin < node.end; begin = runs.back().second) {
      if (room == 0) task_starts.push_back(runs.size());
      if (room == 0) room = grain;
      runs.emplace_back(begin, std::min(node.end, begin + room));
      room -= runs.back().second - begin;
    }
  });
  task_starts.push_back(runs.size());
  const simd::LatticeView lattice = view(values_);
  parallel_tasks(task_starts.size() - 1, [&](std::size_t task) {
    for (std::size_t run = task_starts[task]; run < task_starts[task + 1]; ++run) {
      simd::kernels<simd::LatticeKernels>().interpolate(lattice, targets.axis(0), targets.stride(),
                                                        runs[run].first, runs[run].second, sums.data());
    }
  });
}

NodeView Lattice::resample(const Frame& frame, const Index& first, const Index& shape) {
  const std::size_t dim = values_.dim;
  // The axes that shrink go first, so that no array on the way is larger than both ends.
  std::vector<std::size_t> axes(dim);
  std::iota(axes.begin(), axes.end(), 0);
  std::stable_sort(axes.begin(), axes.end(), [&](std::size_t a, std::size_t b) {
    return (shape[a] > values_.shape[a]) < (shape[b] > values_.shape[b]);
  });
  const int length = window_->width + 2 * window_->radius;
  for (const std::size_t axis : axes) {
    const auto row = [&](std::int64_t node, double* coefficients) {
      const double at = place(axis, frame.origin[axis]) + node * frame.step[axis] * inverse_step_;
      // The convolution and the interpolation in one band, which halves the passes over memory.
      double weights[simd::kWide];
      window_->weights(at - std::floor(at), weights);
      std::fill_n(coefficients, length, 0.0);
      for (int i = 0; i < window_->width; ++i) {
        const double scale = weights[i] * (axis == 0 ? weight_ : 1);
        for (std::size_t tap = 0; tap < window_->taps.size(); ++tap)
          coefficients[i + tap] += scale * window_->taps[tap];
      }
      return static_cast<std::int64_t>(std::floor(at)) - window_->radius;
    };
    apply_band({first[axis], shape[axis], length, row}, axis, values_, spare_);
  }
  return NodeView::of(values_);
}

LatticeCosts::LatticeCosts(const ScaledKernel& kernel, std::size_t dim)
    : per_source(spread_cost(gaussian_window(kernel.precise()), dim)),
      per_target(interpolation_cost(gaussian_window(kernel.precise()), dim)),
      window_(gaussian_window(kernel.precise())),
      step_(window_.step * kernel.bandwidth) {}

double LatticeCosts::convolution(const Box& box, const Box& region) const {
  constexpr double kMaxNodesByDim[] = {1 << 14, 1 << 18, 1 << 22, 1 << 24};
  constexpr double kSetUp = 3000, kPerBandRow = 40;
  double source_nodes = 1, target_nodes = 1, rows = 0;
  for (std::size_t axis = 0; axis < box.dim; ++axis) {
    source_nodes *= box.side(axis) / step_ + window_.width;
    target_nodes *= region.side(axis) / step_ + window_.width;
    rows += region.side(axis) / step_;
  }
  if (!(std::max(source_nodes, target_nodes) <= kMaxNodesByDim[box.dim - 1]))
    return std::numeric_limits<double>::infinity();
  return kSetUp + kPerBandRow * rows + (source_nodes + target_nodes) * box.dim * 0.04 * window_.taps.size();
}

}  // namespace rkpd
