#include "topology/merging.hpp"

#include <algorithm>
#include <optional>

#include "support/parallel.hpp"
#include "topology/flow.hpp"
#include "topology/order.hpp"
#include "topology/union_find.hpp"

namespace rkpd::topology {
namespace {

// Links in a task: following their paths takes 0.02 to 0.2 ms.
constexpr std::size_t kPathGrain = 1024;
// With fewer links, a pass is over before another thread could start it.
constexpr std::size_t kParallelLinks = 8192;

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
  Graph(const Gradient& gradient, PerDimension<Id>& killers)
      : node_dim_(kDual ? gradient.lattice().dim() : 0),
        link_dim_(kDual ? node_dim_ - 1 : 1),
        node_heights_(gradient.heights[node_dim_]),
        link_heights_(gradient.heights[link_dim_]),
        node_killers_(killers[node_dim_]),
        link_killers_(killers[link_dim_]),
        outside_(node_heights_.size()),
        components_(outside_ + 1),
        nodes_(outside_),
        links_(link_heights_.size()) {
    std::iota(nodes_.begin(), nodes_.end(), 0);
    trace(gradient);
  }

  std::size_t size() const { return links_.size(); }

  // A node dies at its first link if that leads to an elder node. On noise two in three do, and finding them
  // needs no sort and no leaps through memory.
  void pair_first_links() {
    find_first_links();
    dying_.resize(nodes_.size());
    std::size_t deaths = 0, survivors = 0;
    sweep(nodes_.size(), [&](std::size_t i) {
      const Id node = nodes_[i], first = firsts_[node].link;
      if (first == kNoCell) return;
      const Id other = links_[first].ends[0] ^ links_[first].ends[1] ^ node;
      const bool dies = is_elder(other, node);
      components_.absorb(choose(dies, other, node), node);
      dying_[deaths] = nodes_[survivors] = node;
      deaths += dies;
      survivors += !dies;
    });
    nodes_.resize(survivors);
    sweep(deaths, [&](std::size_t i) {
      pair(dying_[i], links_[firsts_[dying_[i]].link].id);
      components_.flatten(dying_[i]);
    });
  }

  // Drops the links within a component. In two dimensions both graphs have the same links, and each also
  // drops those that the other has used.
  void contract() {
    std::size_t kept = 0;
    sweep(links_.size(), [&](std::size_t i) {
      const Link link = links_[i];
      const Id a = components_.parent(link.ends[0]), b = components_.parent(link.ends[1]);
      links_[kept] = {{a, b}, link.id};
      kept += (a != b) & (link_killers_[link.id] == kNoCell);
    });
    links_.resize(kept);
  }

  // Kruskal's algorithm with the elder rule.
  void pair_rest() {
    Buffer<double> heights(links_.size());
    sweep(links_.size(), [&](std::size_t i) { heights[i] = link_heights_[links_[i].id]; });
    const Buffer<Id> order = ascending_order(heights);
    sweep(order.size(), [&](std::size_t i) {
      const Link& link = links_[order[kDual ? order.size() - 1 - i : i]];
      Id elder = components_.root(link.ends[0]), younger = components_.root(link.ends[1]);
      if (elder == younger) return;
      if (is_elder(younger, elder)) std::swap(elder, younger);
      components_.absorb(elder, younger);
      pair(younger, link.id);
    });
  }

 private:
  struct Link {
    std::array<Id, 2> ends;
    Id id;
  };
  struct [[gnu::packed]] First {
    double time;
    Id link;
  };

  static double time_of(double height) { return kDual ? -height : height; }

  void trace(const Gradient& gradient) {
    const Lattice& lattice = gradient.lattice();
    PerWorker<PathFollower> followers;
    parallel_for(links_.size(), kPathGrain, [&](std::size_t begin, std::size_t end) {
      std::array<Cell, 2 * kPathGrain> starts;
      std::array<Id, 2 * kPathGrain> ends;
      for (std::size_t i = 0; i < end - begin; ++i) {
        const Cell cell = gradient.cells[link_dim_][begin + i].cell;
        const unsigned axis = std::countr_zero(kDual ? ~lattice.axes(cell) : lattice.axes(cell));
        const Cell turned = lattice.turn(cell, axis);
        starts[2 * i] = turned;
        starts[2 * i + 1] = lattice.step(turned, 2 * axis + !kDual);
      }
      followers.local().ends_of(gradient, {starts.data(), 2 * (end - begin)}, ends.data());
      for (Id i = 0; i < end - begin; ++i)
        links_[begin + i] = {{std::min(outside_, ends[2 * i]), std::min(outside_, ends[2 * i + 1])},
                             Id(begin + i)};
    });
  }

  void find_first_links() {
    constexpr First kNone{std::numeric_limits<double>::infinity(), kNoCell};
    firsts_.resize(outside_ + 1);
    firsts_[outside_] = kNone;
    sweep(nodes_.size(), [&](std::size_t i) { firsts_[nodes_[i]] = kNone; });
    // Among equal links the last one seen wins.
    sweep(links_.size(), [&](std::size_t i) {
      const Id place = kDual ? i : links_.size() - 1 - i;
      const Link link = links_[place];
      if (link.ends[0] == link.ends[1]) return;
      const double time = time_of(link_heights_[link.id]);
      for (const Id node : link.ends) {
        const First first = firsts_[node];
        firsts_[node] = {first.time < time ? first.time : time,
                         choose(time <= first.time, place, first.link)};
      }
    });
  }

  bool is_elder(Id a, Id b) const {
    if (kDual && (a == outside_ || b == outside_)) return a == outside_;
    const double first = time_of(node_heights_[a]), second = time_of(node_heights_[b]);
    return (first < second) | ((first == second) & (kDual ? a > b : a < b));
  }

  void pair(Id node, Id link) {
    node_killers_[node] = kDual ? kKills : link;
    link_killers_[link] = kDual ? node : kKills;
  }

  std::size_t node_dim_, link_dim_;
  std::span<const double> node_heights_, link_heights_;
  std::span<Id> node_killers_, link_killers_;
  Id outside_;
  UnionFind components_;
  Buffer<Id> nodes_;  // Those that may still die.
  Buffer<Link> links_;
  Buffer<First> firsts_;
  Buffer<Id> dying_;
};

}  // namespace

void pair_by_merging(const Gradient& gradient, bool voids, PerDimension<Id>& killers) {
  Graph<false> primal(gradient, killers);
  std::optional<Graph<true>> dual;
  if (voids) dual.emplace(gradient, killers);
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
