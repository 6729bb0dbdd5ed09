#pragma once

#include <cstddef>
#include <cstdint>
#include <random>
#include <span>
#include <vector>

namespace rkpd {

/// The network simplex method for transport from sources to sinks, where a hub (the diagonal) gives or takes
/// any amount. Arcs may be added between solves.
///
/// The textbook method updates the potentials of a whole subtree at each pivot. Where bars move far the basis
/// is a long path, and that takes most of the time. Here they are computed once for a batch of pivots, and
/// each entering arc is priced again along its own cycle.
class NetworkSimplex {
 public:
  using Node = std::uint32_t;
  using Mass = std::uint32_t;

  struct Arc {
    Node source;
    Node sink;
    double cost;
  };

  struct Flow {
    Node source;
    Node sink;
    Mass mass;
  };

  /// Nodes below `sources` are the sources. The first solution sends everything through the hub.
  NetworkSimplex(std::size_t sources, std::span<const Mass> masses, std::span<const double> hub_costs);

  void add(Arc arc);
  void solve();

  double cost() const;
  /// The arcs of the basis that avoid the hub. Some carry no mass.
  std::vector<Flow> flows() const;

  /// The dual solution. An arc would improve the basis if its reduced cost is below -rounding().
  std::span<const double> potentials() const { return potentials_; }
  double reduced_cost(Arc arc) const { return arc.cost - potentials_[arc.source] - potentials_[arc.sink]; }
  double rounding() const { return rounding_; }

 private:
  /// The arc of the basis from a node to its parent.
  struct Branch {
    Mass mass;
    double cost;
  };

  /// What an entering arc closes: the paths from its ends to just below the node where they meet.
  struct Cycle {
    std::span<const Node> from_source, from_sink;
  };

  bool is_source(Node node) const { return node < sources_; }
  std::vector<Arc> violated_among(std::span<const Arc> arcs) const;
  Cycle trace_cycle(Arc entering);
  double cost_along(std::span<const Node> path) const;
  void pivot(Arc entering, Cycle cycle);
  void refresh_potentials();

  Node sources_;
  Node hub_;
  double rounding_ = 0;
  std::vector<Node> parents_;  // The basis is a tree rooted at the hub.
  std::vector<Node> order_;    // Its other nodes, as the potentials were last computed.
  std::vector<Branch> branches_;
  std::vector<double> potentials_;
  std::vector<Node> source_path_, sink_path_;  // Room for a `Cycle`.
  std::vector<std::uint64_t>
      visits_;  // The clock when each node was last passed, so that no mark is cleared.
  std::uint64_t clock_ = 1;
  std::vector<Arc> arcs_;
  std::minstd_rand random_;
};

}  // namespace rkpd
