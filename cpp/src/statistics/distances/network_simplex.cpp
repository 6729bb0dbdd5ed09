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
// A batch looks at one part of the arcs, and takes the most violated of each block there. A block's size is
// over the square root of all arcs. Both are measured.
constexpr std::size_t kParts = 2;
constexpr double kBlockFactor = 0.15;
constexpr std::size_t kPivotsPerCheckpoint = 256;

}  // namespace

NetworkSimplex::NetworkSimplex(std::size_t sources, std::span<const Mass> masses,
                               std::span<const double> hub_costs)
    : sources_(sources),
      hub_(masses.size()),
      parents_(masses.size() + 1, kNone),
      branches_(masses.size() + 1),
      potentials_(masses.size() + 1, 0),
      source_path_(masses.size() + 1),
      sink_path_(masses.size() + 1),
      visits_(masses.size() + 1),
      random_(masses.size()) {
  for (Node node = 0; node < hub_; ++node) {
    const double cost = hub_costs[node];
    parents_[node] = hub_;
    order_.push_back(node);
    branches_[node] = {masses[node], cost};
    potentials_[node] = cost;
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
  for (std::size_t part = 0, idle = 0; idle < kParts; part = (part + 1) % kParts) {
    const std::size_t begin = arcs_.size() * part / kParts;
    const std::size_t end = arcs_.size() * (part + 1) / kParts;
    const std::vector<Arc> batch = violated_among(std::span(arcs_).subspan(begin, end - begin));
    for (std::size_t i = 0; i < batch.size(); ++i) {
      if (i % kPivotsPerCheckpoint == 0) checkpoint();
      const Cycle cycle = trace_cycle(batch[i]);
      const double reduced = batch[i].cost - cost_along(cycle.from_source) - cost_along(cycle.from_sink);
      // The first arc's price is still right, so no rounding of its cycle's may stall the solver.
      if (i == 0 || reduced < -rounding_) pivot(batch[i], cycle);
    }
    idle = batch.empty() ? idle + 1 : 0;
    if (!batch.empty()) refresh_potentials();
  }
}

std::vector<NetworkSimplex::Arc> NetworkSimplex::violated_among(std::span<const Arc> arcs) const {
  const std::size_t block = std::sqrt(arcs_.size()) * kBlockFactor + 1;
  std::vector<const Arc*> worst((arcs.size() + block - 1) / block);
  parallel_for(worst.size(), kCheapGrain / block + 1, [&](std::size_t first, std::size_t last) {
    for (std::size_t i = first; i < last; ++i) {
      const Arc* found = nullptr;
      double least = -rounding_;
      for (const Arc& arc : arcs.subspan(i * block, std::min(block, arcs.size() - i * block))) {
        const double reduced = reduced_cost(arc);
        found = reduced < least ? &arc : found;
        least = std::min(least, reduced);
      }
      worst[i] = found;
    }
  });
  std::vector<Arc> violated;
  for (const Arc* arc : worst) {
    if (arc) violated.push_back(*arc);
  }
  return violated;
}

// Climbs from both ends in turn, until one reaches a node that the other has passed.
NetworkSimplex::Cycle NetworkSimplex::trace_cycle(Arc entering) {
  const std::uint64_t start = clock_;
  const auto paths = [&](std::size_t from_source, std::size_t from_sink) {
    clock_ += std::max(from_source, from_sink) + 1;
    return Cycle{std::span(source_path_).first(from_source), std::span(sink_path_).first(from_sink)};
  };
  Node source = entering.source, sink = entering.sink;
  for (std::size_t step = 0;; ++step) {
    if (source != kNone) {
      if (visits_[source] >= start) return paths(step, visits_[source] - start);
      visits_[source] = start + step;
      source_path_[step] = source;
      source = parents_[source];
    }
    if (sink != kNone) {
      if (visits_[sink] >= start) return paths(visits_[sink] - start, step);
      visits_[sink] = start + step;
      sink_path_[step] = sink;
      sink = parents_[sink];
    }
  }
}

double NetworkSimplex::cost_along(std::span<const Node> path) const {
  double sum = 0;
  for (std::size_t i = 0; i + 1 < path.size(); i += 2)
    sum += branches_[path[i]].cost - branches_[path[i + 1]].cost;
  return path.size() % 2 ? sum + branches_[path.back()].cost : sum;
}

void NetworkSimplex::pivot(Arc entering, Cycle cycle) {
  // Mass goes down the tree to the source and up from the sink, against every other arc of each path. Of the
  // arcs that empty first, the last on that tour leaves, which rules out cycling (Cunningham's strongly
  // feasible trees). In such a tree, none of those above the sink is empty already.
  Mass mass = std::numeric_limits<Mass>::max();
  std::span<const Node> turned;
  for (std::size_t i = 0; i < cycle.from_source.size() && mass > 0; i += 2) {
    if (branches_[cycle.from_source[i]].mass >= mass) continue;
    mass = branches_[cycle.from_source[i]].mass;
    turned = cycle.from_source.first(i + 1);
  }
  for (std::size_t i = 0; i < cycle.from_sink.size() && mass > 0; i += 2) {
    if (branches_[cycle.from_sink[i]].mass > mass) continue;
    mass = branches_[cycle.from_sink[i]].mass;
    turned = cycle.from_sink.first(i + 1);
  }
  for (const std::span<const Node> path : {cycle.from_source, cycle.from_sink}) {
    for (std::size_t i = 0; mass > 0 && i < path.size(); ++i) branches_[path[i]].mass += i % 2 ? mass : -mass;
  }

  // The part below the leaving arc now hangs from the entering one, so the path between them turns over.
  Node parent = turned[0] == entering.source ? entering.sink : entering.source;
  Branch branch{mass, entering.cost};
  for (const Node node : turned) {
    std::swap(branches_[node], branch);
    parents_[node] = std::exchange(parent, node);
  }
}

// Parents come first. The last such order is still nearly right, so few nodes have to wait for an ancestor.
void NetworkSimplex::refresh_potentials() {
  const std::uint64_t now = visits_[hub_] = clock_++;
  std::vector<Node>& order = source_path_;
  std::size_t done = 0;
  for (const Node start : order_) {
    const std::size_t first = done;
    for (Node node = start; visits_[node] != now; node = parents_[node]) visits_[order[done++] = node] = now;
    if (done > first + 1) std::reverse(&order[first], &order[done]);
  }
  std::copy_n(order.begin(), hub_, order_.begin());
  for (const Node node : order_) potentials_[node] = branches_[node].cost - potentials_[parents_[node]];
}

double NetworkSimplex::cost() const {
  double total = 0;
  for (const Branch& branch : branches_) total += branch.mass * branch.cost;
  return total;
}

std::vector<NetworkSimplex::Flow> NetworkSimplex::flows() const {
  std::vector<Flow> result;
  for (Node node = 0; node < hub_; ++node) {
    const Node parent = parents_[node];
    if (parent != hub_)
      result.push_back({std::min(node, parent), std::max(node, parent), branches_[node].mass});
  }
  return result;
}

}  // namespace rkpd
