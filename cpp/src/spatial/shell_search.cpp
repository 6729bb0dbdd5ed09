#include "spatial/shell_search.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "support/parallel.hpp"

namespace rkpd {
namespace {

using simd::kPacket;

// A sum of weights this close to the wanted one has reached it. Otherwise rounding could bring in a sliver of
// the next point, which may be very far away.
constexpr double kWeightMargin = 1e-12;
// Past this squared distance, sums could overflow. The result is then infinite, and is found again rescaled.
constexpr double kMaxDistance2 = 0x1p970;
// A node whose squared size is below this share of its squared distance is one point, to rounding.
constexpr double kPointLike = 1e-29;
// Sorting a shell this small costs more than it saves.
constexpr std::size_t kSmallShell = 12;
// A packet's own shell is worth sorting from this size.
constexpr std::size_t kLargeShell = 64;
// A step of the walk through the tree takes as long as this many candidates.
constexpr std::size_t kVisitCost = 16;
constexpr std::size_t kMaxBins = 256;

double square(double value) { return value * value; }

// Between the nearest points of two boxes, either of which may be a point.
double gap2(const double* low, const double* high, const double* other_low, const double* other_high,
            std::size_t dim) {
  double total = 0;
  for (std::size_t j = 0; j < dim; ++j) {
    total += square(std::max(low[j], other_low[j]) -
                    std::min(std::max(low[j], other_low[j]), std::min(high[j], other_high[j])));
  }
  return total;
}

double farthest2(const double* low, const double* high, const double* point, std::size_t dim) {
  double total = 0;
  for (std::size_t j = 0; j < dim; ++j) total += square(std::max(high[j] - point[j], point[j] - low[j]));
  return total;
}

template <class T>
T* at_least(Buffer<T>& buffer, std::size_t size) {
  if (buffer.size() < size) buffer.assign(size + size / 4, T{});
  return buffer.data();
}

constexpr auto kFarther = [](const auto& a, const auto& b) { return a.distance2 > b.distance2; };

}  // namespace

ShellSearch::ShellSearch(const Neighbours& neighbours, const Queries& queries, double weight, Ball ball,
                         std::span<double> values)
    : neighbours_(neighbours),
      tree_(neighbours.tree()),
      queries_(queries),
      dim_(tree_.dim()),
      weight_(weight),
      enough_(weight * (1 - kWeightMargin)),
      ball_(ball),
      values_(values),
      box_(2 * dim_),
      centre_(dim_),
      packets_(dim_) {}

// Halves the block until it is small beside its balls, so that its queries have most candidates in common.
void ShellSearch::search(const Queries::Block& block) {
  checkpoint();
  queries_.bound(block, box_.data());
  for (std::size_t j = 0; j < dim_; ++j) {
    centre_[j] = std::clamp(box_[j] / 2 + box_[dim_ + j] / 2, box_[j], box_[dim_ + j]);
  }
  const double spread = std::sqrt(farthest2(&box_[0], &box_[dim_], centre_.data(), dim_));
  const Reach centre = reach(centre_.data());
  const bool overflows = square(centre.radius) > kMaxDistance2;
  if (overflows && (block.size() == 1 || (std::isfinite(spread) && spread <= std::sqrt(kMaxDistance2) / 2))) {
    packets_.clear();
    queries_.load(block, packets_);
    for (std::size_t i = 0; i < packets_.size(); ++i) values_[packets_.index(i)] = HUGE_VAL;
    return;
  }
  // A ball's radius changes no faster than its centre moves.
  const double limit2 = square(centre.radius + spread) * (1 + 1e-9);
  std::size_t budget = spread == 0 ? tree_.size() : block.size() * centre.cost;
  nodes_.clear();
  // In many dimensions no box is small, but a packet still shares its candidates.
  const bool compact = spread <= centre.radius || (block.size() <= kPacket && square(spread) < kMaxDistance2);
  if (!overflows && compact && list_nodes(KdTree::kRoot, limit2, budget)) {
    gather(limit2);
    return descend(block, 0);
  }
  const auto [first, second] = queries_.split(block);
  search(first);
  search(second);
}

// An upper bound on the radius of one ball, from whole nodes.
ShellSearch::Reach ShellSearch::reach(const double* centre) {
  heap_.clear();
  open(KdTree::kRoot, centre);
  double weight = 0, radius2 = 0;
  std::size_t cost = 0;
  while (weight < weight_ && !heap_.empty() && radius2 <= kMaxDistance2) {
    std::pop_heap(heap_.begin(), heap_.end(), kFarther);
    const Visit visit = heap_.back();
    heap_.pop_back();
    radius2 = visit.distance2;
    weight += visit.weight;
    cost += 4 * visit.points + kVisitCost;
    if (weight >= enough_) break;
    if (visit.weight > 0) continue;
    open(tree_.node(visit.node).left, centre);
    open(tree_.node(visit.node).right, centre);
  }
  return {std::sqrt(radius2), cost};
}

// Queues a light node at its farthest corner, and a heavy one at its nearest, to be split.
void ShellSearch::open(KdTree::NodeId id, const double* centre) {
  const auto push = [&](const Visit& visit) {
    heap_.push_back(visit);
    std::push_heap(heap_.begin(), heap_.end(), kFarther);
  };
  const KdTree::Node& node = tree_.node(id);
  const double weight = neighbours_.weight_in(id);
  if (weight == 0) return;
  const double near2 = gap2(tree_.low(id), tree_.high(id), centre, centre, dim_);
  const double far2 = farthest2(tree_.low(id), tree_.high(id), centre, dim_);
  const bool light = node.is_leaf() || weight <= weight_ / 16;
  if (near2 == far2 || (light && far2 <= kMaxDistance2))
    return push({far2, weight, id, node.end - node.begin});
  if (!node.is_leaf()) return push({near2, 0, id, 0});
  for (Row i = node.begin; i < node.end; ++i) {
    double distance2 = 0;
    for (std::size_t j = 0; j < dim_; ++j) distance2 += square(tree_.axis(j)[i] - centre[j]);
    if (neighbours_.weight_at(i) > 0) push({distance2, neighbours_.weight_at(i), id, 1});
  }
}

// Lists the leaves, and the nodes that count as one point, near the box. False if they pass the budget.
bool ShellSearch::list_nodes(KdTree::NodeId id, double limit2, std::size_t& budget) {
  const double near2 = gap2(tree_.low(id), tree_.high(id), &box_[0], &box_[dim_], dim_);
  if (near2 > limit2 || neighbours_.weight_in(id) == 0) return true;
  const KdTree::Node& node = tree_.node(id);
  if (!node.is_leaf() && farthest2(tree_.low(id), tree_.high(id), tree_.low(id), dim_) > kPointLike * near2) {
    return list_nodes(node.left, limit2, budget) && list_nodes(node.right, limit2, budget);
  }
  const std::size_t points = node.is_leaf() ? node.size() : 1;
  if (points > budget) return false;
  budget -= points;
  nodes_.push_back(id);
  return true;
}

// The first shell: the points of the listed nodes.
void ShellSearch::gather(double limit2) {
  std::size_t capacity = 0;
  for (const KdTree::NodeId id : nodes_) capacity += tree_.node(id).is_leaf() ? tree_.node(id).size() : 1;
  Shell& shell = shell_at(0, capacity);
  shell.core.weight = shell.core.second_moment = 0;
  double* columns = shell.columns.data();
  std::size_t count = 0;
  const auto add = [&](Row position, double weight) {
    double distance2 = 0;
    for (std::size_t j = 0; j < dim_; ++j) {
      const double x = columns[j * shell.stride + count] = tree_.axis(j)[position];
      distance2 += square(x - std::min(std::max(x, box_[j]), box_[dim_ + j]));
    }
    columns[dim_ * shell.stride + count] = weight;
    count += (distance2 <= limit2) & (weight > 0);
  };
  for (const KdTree::NodeId id : nodes_) {
    const KdTree::Node& node = tree_.node(id);
    if (node.is_leaf()) {
      for (Row i = node.begin; i < node.end; ++i) add(i, neighbours_.weight_at(i));
    } else {
      add(node.begin, neighbours_.weight_in(id));
    }
  }
  shell.count = count;
}

ShellSearch::Shell& ShellSearch::shell_at(std::size_t depth, std::size_t capacity) {
  if (depth == shells_.size()) shells_.emplace_back();
  Shell& shell = shells_[depth];
  shell.stride = capacity + kPacket;
  at_least(shell.columns, (dim_ + 1) * shell.stride);
  return shell;
}

simd::Columns ShellSearch::columns_of(const Shell& shell) const {
  return {shell.columns.data(), shell.stride, dim_, shell.count};
}

void ShellSearch::descend(const Queries::Block& block, std::size_t depth) {
  const std::size_t size = block.size();
  std::size_t count = shells_[depth].count;
  if (count > kSmallShell && (size > kPacket || count > kLargeShell)) {
    queries_.bound(block, box_.data());
    // A shell that lost most of its points was sorted coarsely, and gains from another round.
    do {
      count = shells_[depth].count;
      sort_shell(depth++);
    } while (size <= kPacket && shells_[depth].count > kSmallShell && 4 * shells_[depth].count < count);
  }
  const Shell& shell = shells_[depth];
  if (size <= kPacket || (shell.count <= kSmallShell && size <= kMaxBins)) return finish(block, shell);
  const auto [first, second] = queries_.split(block);
  descend(first, depth);
  descend(second, depth);
}

// Makes the next shell, for the current box. Histograms of the bounds on each point's distance bracket the
// rim of every ball, with no sorting or branching.
void ShellSearch::sort_shell(std::size_t depth) {
  const Shell& shell = shells_[depth];
  const std::size_t count = shell.count, bins = std::min(count, kMaxBins);
  const double* weights = &shell.columns[dim_ * shell.stride];
  double *lower = at_least(scratch_, 2 * (count + kPacket)), *upper = lower + count + kPacket;
  const simd::Range range = kernels_.bracket(columns_of(shell), &box_[0], &box_[dim_], lower, upper);
  const double scale = std::min((bins - 0.5) / (range.high - range.low), std::numeric_limits<double>::max());

  Row *first_bin = at_least(positions_, 2 * count), *last_bin = first_bin + count;
  for (std::size_t i = 0; i < count; ++i) {
    first_bin[i] = static_cast<int>((lower[i] - range.low) * scale);
    last_bin[i] = static_cast<int>((upper[i] - range.low) * scale);
  }
  std::array<double, kMaxBins> by_first, by_last;
  std::fill_n(by_first.begin(), bins, 0.0);
  std::fill_n(by_last.begin(), bins, 0.0);
  for (std::size_t i = 0; i < count; ++i) {
    by_first[first_bin[i]] += weights[i];
    by_last[last_bin[i]] += weights[i];
  }
  const auto top = static_cast<Row>((range.high - range.low) * scale);
  const auto rim = [&](const auto& histogram) {
    double held = shell.core.weight;
    for (Row bin = 0; bin < top; ++bin) {
      held += histogram[bin];
      if (held >= enough_) return bin;
    }
    return top;
  };
  const Row inner = rim(by_first), outer = std::max(inner, rim(by_last));

  // The two lists overwrite the bins that have been read.
  Row *doubtful = first_bin, *inside = last_bin;
  std::size_t doubts = 0, insiders = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const bool in_all = last_bin[i] < inner, in_some = first_bin[i] <= outer;
    doubtful[doubts] = inside[insiders] = i;
    doubts += in_some & !in_all;
    insiders += in_all;
  }
  Shell& next = shell_at(depth + 1, doubts);
  next.count = doubts;
  for (std::size_t j = 0; j <= dim_; ++j) {
    const double* from = &shell.columns[j * shell.stride];
    double* to = &next.columns[j * next.stride];
    for (std::size_t i = 0; i < doubts; ++i) to[i] = from[doubtful[i]];
  }
  next.core = shell.core;
  if (insiders > 0) add_to_core(shell, {inside, insiders}, next.core);
  work_ += count * dim_;
  if (work_ > 16 * kCheapGrain) {
    work_ = 0;
    checkpoint();
  }
}

void ShellSearch::add_to_core(const Shell& from, std::span<const Row> positions, Core& core) const {
  const double* weights = &from.columns[dim_ * from.stride];
  if (ball_ == Ball::rms_distance && core.weight == 0) {
    const Row heaviest = *std::max_element(positions.begin(), positions.end(),
                                           [&](Row a, Row b) { return weights[a] < weights[b]; });
    core.first_moment.assign(dim_, 0);
    core.origin.resize(dim_);
    for (std::size_t j = 0; j < dim_; ++j) core.origin[j] = from.columns[j * from.stride + heaviest];
  }
  double weight = 0;
  for (const Row i : positions) weight += weights[i];
  core.weight += weight;
  if (ball_ == Ball::radius) return;
  for (std::size_t j = 0; j < dim_; ++j) {
    double first = 0, second = 0;
    for (const Row i : positions) {
      const double offset = from.columns[j * from.stride + i] - core.origin[j];
      first += weights[i] * offset;
      second += weights[i] * offset * offset;
    }
    core.first_moment[j] += first;
    core.second_moment += second;
  }
}

void ShellSearch::finish(const Queries::Block& block, const Shell& shell) {
  const Core& core = shell.core;
  double* scratch = at_least(scratch_, kPacket * shell.count);
  packets_.clear();
  queries_.load(block, packets_);
  packets_.pad();
  for (std::size_t first = 0; first < packets_.size(); first += kPacket) {
    const double* packet = packets_[first];
    simd::Balls balls = kernels_.search_list(columns_of(shell), packet, weight_ - core.weight,
                                             enough_ - core.weight, scratch);
    for (std::size_t j = 0; ball_ == Ball::rms_distance && core.weight > 0 && j < dim_; ++j) {
      for (std::size_t lane = 0; lane < kPacket; ++lane) {
        const double offset = packet[j * kPacket + lane] - core.origin[j];
        balls.moment[lane] += offset * (core.weight * offset - 2 * core.first_moment[j]);
      }
    }
    for (std::size_t lane = 0; lane < std::min(kPacket, packets_.size() - first); ++lane) {
      const double mean2 = std::max(balls.moment[lane] + core.second_moment, 0.0) / weight_;
      values_[packets_.index(first + lane)] = std::sqrt(ball_ == Ball::radius ? balls.radius2[lane] : mean2);
    }
  }
}

}  // namespace rkpd
