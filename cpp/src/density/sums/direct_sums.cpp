#include "density/sums/direct_sums.hpp"

#include <cmath>
#include <utility>

#include "simd/direct.hpp"
#include "support/pacer.hpp"

namespace rkpd {
namespace {

// Below this many nanoseconds, a second thread does not pay.
constexpr double kThreadedCost = 2e5;
// Coordinates read between checkpoints: about a millisecond.
constexpr std::size_t kCheckpointWork = std::size_t{1} << 22;

// Sources are taken in chunks that stay in the second cache while the targets pass.
constexpr std::size_t kCachedValues = 1 << 14;
constexpr std::size_t kTargetRun = 8 * simd::kTargetBlock;

simd::Profile profile_of(const Layer& layer) {
  if (!layer.first) return simd::Profile::radial;
  const ScaledKernel& kernel = layer.kernel;
  if (kernel.kind == Kernel::matern12) return simd::Profile::matern12;
  if (kernel.kind == Kernel::matern32) return simd::Profile::matern32;
  if (kernel.kind == Kernel::matern52) return simd::Profile::matern52;
  return kernel.precise() ? simd::Profile::gaussian : simd::Profile::quick_gaussian;
}

Buffer<double> pack(const KdTree& tree, const std::vector<Sources>& runs, double unit) {
  std::size_t count = 0;
  for (const Sources& run : runs) count += run.size();
  Buffer<double> packed(count * (tree.dim() + 1));
  double* next = packed.data();
  for (const Sources& run : runs) {
    for (std::size_t i = 0; i < run.size(); ++i) {
      for (std::size_t axis = 0; axis < tree.dim(); ++axis)
        *next++ = tree.axis(axis)[run.positions[i]] * unit;
      *next++ = run.weights[i];
    }
  }
  return packed;
}

// The targets from begin to end, all of them under one node.
struct Task {
  KdTree::NodeId node;
  Row begin, end;
};

void list_tasks(const KdTree& targets, KdTree::NodeId id, Row limit, std::vector<Task>& tasks) {
  const KdTree::Node& node = targets.node(id);
  if (node.size() > limit && !node.is_leaf()) {
    list_tasks(targets, node.left, limit, tasks);
    list_tasks(targets, node.right, limit, tasks);
    return;
  }
  for (Row begin = node.begin; begin < node.end; begin += limit)
    tasks.push_back({id, begin, std::min(node.end, begin + limit)});
}

// Walks down the targets' tree with a shrinking list of the sources in reach.
class Descent {
 public:
  Descent(const simd::PairSum& sum, const KdTree& targets, double reach, std::size_t source_count)
      : sum_(sum),
        targets_(targets),
        squared_reach_(reach * reach),
        lists_(source_count),
        scratch_(sum.dim * simd::kTargetBlock) {
    std::iota(lists_.begin(), lists_.end(), Row{0});
  }

  // The parent's list is lists_[begin] to lists_[end - 1], and this node's follows it.
  void visit(const Task& task, std::size_t begin, std::size_t end) {
    const std::size_t kept = narrow(task.node, begin, end);
    if (kept == 0) return;
    // A list that did not shrink is shared, or a deep tree would hold many copies.
    if (kept < end - begin) begin = std::exchange(end, end + kept);
    const KdTree::Node& node = targets_.node(task.node);
    if (node.is_leaf()) return add(task, &lists_[begin], kept);
    for (const KdTree::NodeId child : {node.left, node.right}) {
      visit({child, targets_.node(child).begin, targets_.node(child).end}, begin, end);
    }
  }

 private:
  std::size_t narrow(KdTree::NodeId id, std::size_t begin, std::size_t end) {
    const std::size_t dim = sum_.dim;
    if (lists_.size() < 2 * end - begin) lists_.resize(2 * end - begin);
    for (std::size_t axis = 0; axis < dim; ++axis) {
      scratch_[axis] = targets_.low(id)[axis] * sum_.unit;
      scratch_[dim + axis] = targets_.high(id)[axis] * sum_.unit;
    }
    pacer_.spend((end - begin) * dim);
    return kernels_.select_near(sum_, scratch_.data(), squared_reach_, &lists_[begin], end - begin,
                                &lists_[end]);
  }

  void add(const Task& task, const Row* chosen, std::size_t count) {
    const std::size_t chunk = 1 + kCachedValues / (sum_.dim + 1);
    for (std::size_t first = 0; first < count; first += chunk) {
      const std::size_t size = std::min(chunk, count - first);
      for (std::size_t begin = task.begin; begin < task.end; begin += kTargetRun) {
        const std::size_t end = std::min<std::size_t>(task.end, begin + kTargetRun);
        kernels_.add_pairs(sum_, chosen + first, size, begin, end, scratch_.data());
        pacer_.spend((end - begin) * size * sum_.dim);
      }
    }
  }

  const simd::DirectKernels& kernels_ = simd::kernels<simd::DirectKernels>();
  const simd::PairSum& sum_;
  const KdTree& targets_;
  double squared_reach_;
  Buffer<Row> lists_;
  std::vector<double> scratch_;
  Pacer<kCheckpointWork> pacer_;
};

}  // namespace

void add_direct_sums(const Layer& layer, const KdTree& tree, const Plan& plan, const KdTree& targets,
                     std::span<double> sums) {
  if (plan.direct.empty()) return;
  const double unit = std::ldexp(1.0, -std::ilogb(layer.kernel.bandwidth));
  const Buffer<double> sources = pack(tree, plan.direct, unit);
  const std::size_t count = sources.size() / (tree.dim() + 1);
  const simd::PairSum sum{
      profile_of(layer), layer.radial(unit), tree.dim(),       unit,       layer.kernel.bandwidth * unit,
      sources.data(),    targets.axis(0),    targets.stride(), sums.data()};

  const std::size_t parts = plan.cost < kThreadedCost || worker_count() == 1 ? 1 : 6 * worker_count();
  std::vector<Task> tasks;
  list_tasks(targets, KdTree::kRoot, static_cast<Row>(std::max(simd::kTargetBlock, targets.size() / parts)),
             tasks);
  parallel_tasks(tasks.size(), [&](std::size_t i) {
    Descent(sum, targets, layer.reach * unit, count).visit(tasks[i], 0, count);
  });
}

double pair_cost(const ScaledKernel& kernel, std::size_t dim) {
  return 0.05 * dim + (kernel.kind != Kernel::gaussian ? 1.6 : kernel.precise() ? 0.8 : 0.6);
}

}  // namespace rkpd
