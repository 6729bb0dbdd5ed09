#include "statistics/distances/network_simplex.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "support/parallel.hpp"

namespace rkpd {
namespace {

constexpr NetworkSimplex::Node kNone = std::numeric_limits<NetworkSimplex::Node>::max();
// A potential is an alternating sum along a path of the tree. This allows it 512 roundings of one sign.
constexpr double kRelativeRounding = 0x1p-44;
// Arcs in a block, over the square root of all arcs. Measured.
constexpr double kBlockFactor = 0.25;
constexpr std::size_t kBlocksPerCheckpoint = 256;

}  // namespace

NetworkSimplex::NetworkSimplex(std::size_t sources, std::span<const Mass> masses,
                               std::span<const double> hub_costs)
    : sources_(sources),
      hub_(masses.size()),
      tree_(masses.size() + 1, {kNone, kNone, kNone, kNone, 0, 0, 0}),
      potentials_(masses.size() + 1, 0),
      queue_(masses.size() + 1),
      random_(masses.size()) {
  for (Node node = 0; node < hub_; ++node) {
    const double cost = hub_costs[node];
    tree_[node].mass = masses[node];
    tree_[node].cost = cost;
    attach(node, hub_);
    refresh_subtree(node);
    add(is_source(node) ? Arc{node, hub_, cost} : Arc{hub_, node, cost});
    rounding_ = std::max(rounding_, kRelativeRounding * cost);
  }
}

void NetworkSimplex::add(Arc arc) {
  // Arcs are kept shuffled, so that each block samples the whole problem.
  arcs_.push_back(arc);
  std::swap(arcs_.back(), arcs_[random_() % arcs_.size()]);
}

void NetworkSimplex::solve() {
  // The best arc of each block enters, until a whole turn finds none.
  const std::size_t block = std::sqrt(arcs_.size()) * kBlockFactor + 1;
  for (std::size_t step = 1, begin = 0, idle = 0; idle < arcs_.size(); ++step) {
    if (step % kBlocksPerCheckpoint == 0) checkpoint();
    const std::size_t end = std::min(begin + block, arcs_.size());
    const Arc* entering = nullptr;
    double least = -rounding_;
    for (std::size_t index = begin; index < end; ++index) {
      const double reduced = reduced_cost(arcs_[index]);
      entering = reduced < least ? &arcs_[index] : entering;
      least = std::min(least, reduced);
    }
    idle = entering ? 0 : idle + end - begin;
    begin = end < arcs_.size() ? end : 0;
    if (entering) pivot(*entering);
  }
}

void NetworkSimplex::pivot(Arc entering) {
  // Mass goes down the tree to the source and up from the sink, against the arcs above sources on the one
  // path and above sinks on the other. Of the arcs that empty first, the last on that tour leaves, which
  // rules out cycling (Cunningham's strongly feasible trees).
  Node down = entering.source, up = entering.sink;
  Node down_leaving = kNone, up_leaving = kNone;
  Mass down_mass = std::numeric_limits<Mass>::max(), up_mass = down_mass;
  while (down != up) {
    if (tree_[down].depth > tree_[up].depth) {
      if (is_source(down) && tree_[down].mass < down_mass) down_mass = tree_[down_leaving = down].mass;
      down = tree_[down].parent;
    } else {
      if (!is_source(up) && tree_[up].mass <= up_mass) up_mass = tree_[up_leaving = up].mass;
      up = tree_[up].parent;
    }
  }
  Mass mass = std::min(down_mass, up_mass);
  if (mass > 0) {
    for (Node node = entering.source; node != up; node = tree_[node].parent) {
      tree_[node].mass += is_source(node) ? -mass : mass;
    }
    for (Node node = entering.sink; node != up; node = tree_[node].parent) {
      tree_[node].mass += is_source(node) ? mass : -mass;
    }
  }

  // The part below the leaving arc now hangs from the entering one, so the path between them turns over.
  const bool sink_moves = up_mass <= down_mass;
  const Node leaving = sink_moves ? up_leaving : down_leaving;
  const Node top = sink_moves ? entering.sink : entering.source;
  Node parent = sink_moves ? entering.source : entering.sink;
  for (Node node = top; parent != leaving;) {
    const Node next = tree_[node].parent;
    detach(node);
    attach(node, parent);
    std::swap(tree_[node].mass, mass);
    std::swap(tree_[node].cost, entering.cost);
    parent = std::exchange(node, next);
  }
  refresh_subtree(top);
}

void NetworkSimplex::detach(Node node) {
  const Branch& branch = tree_[node];
  if (branch.next_sibling != kNone) tree_[branch.next_sibling].previous_sibling = branch.previous_sibling;
  (branch.previous_sibling == kNone ? tree_[branch.parent].first_child
                                    : tree_[branch.previous_sibling].next_sibling) = branch.next_sibling;
}

void NetworkSimplex::attach(Node node, Node parent) {
  Branch& branch = tree_[node];
  branch.parent = parent;
  branch.previous_sibling = kNone;
  branch.next_sibling = std::exchange(tree_[parent].first_child, node);
  if (branch.next_sibling != kNone) tree_[branch.next_sibling].previous_sibling = node;
}

void NetworkSimplex::refresh_subtree(Node top) {
  // Breadth first and without branches, so that the loads of many nodes overlap.
  Node* queue = queue_.data();
  const auto refresh = [&](Node node) {
    Branch& branch = tree_[node];
    branch.depth = tree_[branch.parent].depth + 1;
    potentials_[node] = branch.cost - potentials_[branch.parent];
  };
  refresh(top);
  queue[0] = tree_[top].first_child;
  std::size_t end = queue[0] != kNone;
  for (std::size_t next = 0; next < end; ++next) {
    const Node node = queue[next];
    refresh(node);
    queue[end] = tree_[node].first_child;
    end += queue[end] != kNone;
    queue[end] = tree_[node].next_sibling;
    end += queue[end] != kNone;
  }
}

double NetworkSimplex::cost() const {
  double total = 0;
  for (const Branch& branch : tree_) total += branch.mass * branch.cost;
  return total;
}

std::vector<NetworkSimplex::Flow> NetworkSimplex::flows() const {
  std::vector<Flow> result;
  for (Node node = 0; node < hub_; ++node) {
    const Node parent = tree_[node].parent;
    if (parent != hub_) result.push_back({std::min(node, parent), std::max(node, parent), tree_[node].mass});
  }
  return result;
}

}  // namespace rkpd
