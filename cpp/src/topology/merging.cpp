#include "topology/merging.hpp"

#include <algorithm>

#include "support/arrays.hpp"
#include "support/parallel.hpp"
#include "topology/graph.hpp"
#include "topology/paths.hpp"

namespace rkpd::topology {
namespace {

// Links in a batch: following their paths takes 0.02 to 0.2 ms.
constexpr std::size_t kPathGrain = 1024;
// With fewer links, a pass is over before another thread could start it.
constexpr std::size_t kParallelLinks = 4096;

// The nodes are the minima, and the links are the critical edges between them. In the dual graph, whose
// components are the voids (Alexander duality), the nodes are the outside and the critical top cells, the
// links are the walls between them, and both time and the order of the cells run backwards.
class MorseGraph {
 public:
  MorseGraph(const Gradient& gradient, bool is_dual)
      : gradient_(gradient),
        is_dual_(is_dual),
        node_dim_(is_dual ? gradient.lattice().dim() : 0),
        link_dim_(is_dual ? node_dim_ - 1 : 1) {
    const std::size_t cells = gradient.cells[node_dim_].size(), links = gradient.cells[link_dim_].size();
    graph_.nodes.resize(cells + is_dual);
    if (is_dual) graph_.nodes[0] = {-std::numeric_limits<double>::infinity(), kNoCell};
    for_each_index(cells, [&](Id id) { graph_.nodes[node_of(id)] = event_of(node_dim_, id); });
    graph_.links.resize(links);
    PerWorker<PathFollower> followers;
    const std::size_t grain =
        links > kParallelLinks ? task_size(links, kPathGrain, 128 * kPathGrain) : kParallelLinks;
    parallel_for(links, grain, [&](std::size_t begin, std::size_t end) {
      for (; begin < end; begin += kPathGrain)
        trace(begin, std::min(end - begin, kPathGrain), followers.local());
    });
  }

  void pair(PerDimension<Id>& killers) {
    std::erase_if(graph_.links, [](const Link& link) { return link.a == link.b; });
    Contraction().merge_all(graph_);
    for_each_index(graph_.merges.size(), [&](std::size_t i) {
      const Id node = graph_.merges[i].node.name, link = graph_.merges[i].link.name;
      killers[node_dim_][node] = is_dual_ ? kKills : link;
      killers[link_dim_][link] = is_dual_ ? node : kKills;
    });
  }

 private:
  Id node_of(Id id) const {
    const Id cells = gradient_.cells[node_dim_].size();
    return is_dual_ ? cells - std::min(id, cells) : id;
  }

  Event event_of(std::size_t k, Id id) const {
    return {is_dual_ ? -gradient_.heights[k][id] : gradient_.heights[k][id], id};
  }

  // Finds the nodes of `count` links.
  void trace(Id first, std::size_t count, PathFollower& follower) {
    const Lattice& lattice = gradient_.lattice();
    const CriticalCell* cells = &gradient_.cells[link_dim_][first];
    std::array<Cell, 2 * kPathGrain> starts;
    std::array<Id, 2 * kPathGrain> ends;
    for (std::size_t i = 0; i < count; ++i) {
      const Cell cell = cells[i].cell;
      const unsigned axis = std::countr_zero(is_dual_ ? ~lattice.axes(cell) : lattice.axes(cell));
      starts[2 * i] = lattice.turn(cell, axis);
      starts[2 * i + 1] = lattice.step(starts[2 * i], 2 * axis + !is_dual_);
    }
    const std::size_t tiles = lattice.tile(cells[count - 1].cell) - lattice.tile(cells[0].cell) + 1;
    follower.ends_of(gradient_, {starts.data(), 2 * count}, tiles, ends.data());
    for (std::size_t i = 0; i < count; ++i) {
      const Id id = first + i;
      graph_.links[is_dual_ ? graph_.links.size() - 1 - id : id] = {
          event_of(link_dim_, id), node_of(ends[2 * i]), node_of(ends[2 * i + 1])};
    }
  }

  const Gradient& gradient_;
  bool is_dual_;
  std::size_t node_dim_, link_dim_;
  Graph graph_;
};

}  // namespace

void pair_by_merging(const Gradient& gradient, bool voids, PerDimension<Id>& killers) {
  std::vector<MorseGraph> graphs;
  graphs.emplace_back(gradient, false);
  if (voids) graphs.emplace_back(gradient, true);
  // No cell is in a pair of each graph, so the two write to different entries.
  const std::size_t grain = gradient.cells[1].size() > kParallelLinks / 2 ? 1 : 2;
  parallel_for(graphs.size(), grain, [&](std::size_t begin, std::size_t end) {
    for (; begin < end; ++begin) graphs[begin].pair(killers);
  });
}

}  // namespace rkpd::topology
