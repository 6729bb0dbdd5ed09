#include "topology/merging.hpp"

#include <algorithm>
#include <optional>

#include "support/parallel.hpp"
#include "topology/order.hpp"
#include "topology/paths.hpp"
#include "topology/union_find.hpp"

namespace rkpd::topology {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
// Links in a batch: following their paths takes 0.02 to 0.2 ms.
constexpr std::size_t kPathGrain = 1024;
// With fewer links, a pass is over before another thread could start it.
constexpr std::size_t kParallelLinks = 4096;

// Compilers turn a ?: on data into a branch, which on noise is mispredicted half of the time.
Id choose(bool first, Id a, Id b) { return b ^ ((a ^ b) & -Id{first}); }

// Calls visit(i) for each i below `size`, in order, with checkpoints.
template <class Visit>
void sweep(std::size_t size, const Visit& visit) {
  for (std::size_t begin = 0; begin < size; begin += kCheapGrain) {
    if (begin > 0) checkpoint();
    for (std::size_t i = begin, end = std::min(size, begin + kCheapGrain); i < end; ++i) visit(i);
  }
}

// The nodes are the minima, and the links are the critical edges between them. In the dual graph, whose
// components are the voids (Alexander duality), the nodes are the critical top cells and the outside, the
// links are the walls between them, and time runs backwards.
template <bool kDual>
class Graph {
 public:
  Graph(const Gradient& gradient, PerDimension<Id>& killers) {
    const std::size_t node_dim = kDual ? gradient.lattice().dim() : 0, link_dim = kDual ? node_dim - 1 : 1;
    node_killers_ = killers[node_dim];
    link_killers_ = killers[link_dim];
    const Buffer<double>& heights = gradient.heights[node_dim];
    nodes_.resize(heights.size() + kDual);
    parallel_for(heights.size(), kCheapGrain, [&](std::size_t begin, std::size_t end) {
      for (Id id = begin; id < end; ++id) nodes_[id] = {time_of(heights[id]), id};
    });
    if (kDual) nodes_.back() = {-kInfinity, kNoCell};
    trace(gradient, link_dim);
  }

  std::size_t size() const { return links_.size(); }

  // A node dies at its first link if that leads to an elder node. On noise two in three do, and finding them
  // needs no sort and no leaps through memory. The survivors are numbered afresh.
  void pair_first_links() {
    find_first_links();
    const std::size_t size = nodes_.size();
    parents_.resize(size);
    numbers_.resize(size);
    sorted_.resize(size + 1);
    std::size_t survivors = 0, first_dead = size;
    sweep(size, [&](Id node) {
      const Id other = firsts_[node].other;
      const bool dies = is_elder(other, node);
      parents_[node] = choose(dies, other, node);
      numbers_[node] = survivors;
      sorted_[survivors] = sorted_[first_dead] = node;
      survivors += !dies;
      first_dead -= dies;
    });
    sweep(size - survivors, [&](std::size_t i) {
      const Id node = sorted_[size - i];
      pair(node, firsts_[node].link);
      // Most roots are within three steps, which cost no branch.
      Id root = parents_[parents_[parents_[node]]];
      while (parents_[root] != root) root = parents_[root] = parents_[parents_[root]];
      parents_[node] = root;
      numbers_[node] = numbers_[root];
    });
    sweep(survivors, [&](std::size_t i) { nodes_[i] = nodes_[sorted_[i]]; });
    nodes_.resize(survivors);
  }

  // Drops the links within a component. In two dimensions both graphs have the same links, and each also
  // drops those that the other has used.
  void contract() {
    std::size_t kept = 0;
    sweep(links_.size(), [&](std::size_t i) {
      const Link link = links_[i];
      const Id a = numbers_[link.a], b = numbers_[link.b];
      links_[kept] = {link.time, link.id, a, b};
      kept += (a != b) & (link_killers_[link.id] == kNoCell);
    });
    links_.resize(kept);
  }

  // Kruskal's algorithm with the elder rule.
  void pair_rest() {
    Buffer<double> heights(links_.size());
    sweep(links_.size(), [&](std::size_t i) { heights[i] = time_of(links_[i].time); });
    const Buffer<Id> order = ascending_order(heights);
    UnionFind components(nodes_.size());
    sweep(order.size(), [&](std::size_t i) {
      const Link& link = links_[order[kDual ? order.size() - 1 - i : i]];
      Id elder = components.root(link.a), younger = components.root(link.b);
      if (elder == younger) return;
      if (is_elder(younger, elder)) std::swap(elder, younger);
      components.absorb(elder, younger);
      pair(younger, link.id);
    });
  }

 private:
  // Packed, since the passes are bound by memory.
#pragma pack(push, 4)
  struct Node {
    double time;
    Id id;
  };
  struct Link {
    double time;
    Id id, a, b;
  };
#pragma pack(pop)
  struct First {
    double time;
    Id link, other;
  };

  static double time_of(double height) { return kDual ? -height : height; }

  void trace(const Gradient& gradient, std::size_t link_dim) {
    const Lattice& lattice = gradient.lattice();
    const Id last = nodes_.size() - 1;
    Buffer<Id> unused(link_killers_.size());
    std::size_t count = 0;
    sweep(unused.size(), [&](Id id) {
      unused[count] = id;
      count += link_killers_[id] == kNoCell;
    });
    links_.resize(count);
    PerWorker<PathFollower> followers;
    const auto trace_batch = [&](std::size_t begin, std::size_t end) {
      const std::span<const Id> ids(&unused[begin], end - begin);
      std::array<Cell, 2 * kPathGrain> starts;
      std::array<Id, 2 * kPathGrain> ends;
      for (std::size_t i = 0; i < ids.size(); ++i) {
        const Cell cell = gradient.cells[link_dim][ids[i]].cell;
        const unsigned axis = std::countr_zero(kDual ? ~lattice.axes(cell) : lattice.axes(cell));
        const Cell turned = lattice.turn(cell, axis);
        starts[2 * i] = turned;
        starts[2 * i + 1] = lattice.step(turned, 2 * axis + !kDual);
      }
      const std::size_t tiles = lattice.tile(starts[2 * ids.size() - 2]) - lattice.tile(starts[0]) + 1;
      followers.local().ends_of(gradient, {starts.data(), 2 * ids.size()}, tiles, ends.data());
      for (std::size_t i = 0; i < ids.size(); ++i)
        links_[begin + i] = {time_of(gradient.heights[link_dim][ids[i]]), ids[i], std::min(last, ends[2 * i]),
                             std::min(last, ends[2 * i + 1])};
    };
    parallel_for(count,
                 count > kParallelLinks ? task_size(count, kPathGrain, 128 * kPathGrain) : kParallelLinks,
                 [&](std::size_t begin, std::size_t end) {
                   for (; begin < end; begin += kPathGrain)
                     trace_batch(begin, std::min(end, begin + kPathGrain));
                 });
  }

  void find_first_links() {
    firsts_.resize(nodes_.size());
    sweep(nodes_.size(), [&](Id node) { firsts_[node] = {kInfinity, kNoCell, node}; });
    // Among links of equal time, the last one seen wins.
    sweep(links_.size(), [&](std::size_t i) {
      const Link link = links_[kDual ? i : links_.size() - 1 - i];
      if (link.a == link.b) return;
      offer(firsts_[link.a], link, link.b);
      offer(firsts_[link.b], link, link.a);
    });
  }

  static void offer(First& first, const Link& link, Id other) {
    const bool earlier = link.time <= first.time;
    first = {first.time < link.time ? first.time : link.time, choose(earlier, link.id, first.link),
             choose(earlier, other, first.other)};
  }

  bool is_elder(Id a, Id b) const {
    const double first = nodes_[a].time, second = nodes_[b].time;
    return (first < second) | ((first <= second) & (kDual ? a > b : a < b));
  }

  void pair(Id node, Id link) {
    node_killers_[nodes_[node].id] = kDual ? kKills : link;
    link_killers_[link] = kDual ? nodes_[node].id : kKills;
  }

  std::span<Id> node_killers_, link_killers_;
  Buffer<Node> nodes_;  // In order of id, with the outside last.
  Buffer<Link> links_;  // In order of id.
  Buffer<First> firsts_;
  Buffer<Id> parents_, numbers_;
  Buffer<Id> sorted_;  // The survivors of a round from the front, and the rest from the back.
};

}  // namespace

void pair_by_merging(const Gradient& gradient, bool voids, PerDimension<Id>& killers) {
  std::optional<Graph<true>> dual;
  if (voids) dual.emplace(gradient, killers);
  if (voids && gradient.lattice().dim() == 2 && (worker_count() == 1 || dual->size() <= kParallelLinks)) {
    // This uses two links in five, which the other graph then need not trace. A second thread would sit idle.
    dual->pair_first_links();
    dual->contract();
  }
  Graph<false> primal(gradient, killers);
  const auto size = [&] { return primal.size() + (dual ? dual->size() : 0); };
  // No cell is in a pair of each graph, so the two write to different entries.
  const auto on_both = [&](const auto& action) {
    parallel_for(dual ? 2 : 1, size() > kParallelLinks ? 1 : 2, [&](std::size_t begin, std::size_t end) {
      if (begin == 0) action(primal);
      if (end == 2) action(*dual);
    });
  };
  // A round pays while it removes a quarter of the links, which also bounds the work of all rounds.
  for (std::size_t before = 2 * size(); 4 * size() < 3 * before;) {
    before = size();
    on_both([](auto& graph) { graph.pair_first_links(); });
    on_both([](auto& graph) { graph.contract(); });
  }
  on_both([](auto& graph) { graph.pair_rest(); });
}

}  // namespace rkpd::topology
