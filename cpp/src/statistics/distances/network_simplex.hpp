#pragma once

#include <cstddef>
#include <cstdint>
#include <random>
#include <span>
#include <vector>

namespace rkpd {

/// The network simplex method for transport from sources to sinks, where a hub (the diagonal) gives or takes
/// any amount. Arcs may be added between solves.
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
  /// A node of the basis, a tree rooted at the hub, with the arc to its parent.
  struct Branch {
    Node parent, first_child, next_sibling, previous_sibling;
    std::uint32_t depth;
    Mass mass;
    double cost;
  };

  bool is_source(Node node) const { return node < sources_; }
  void pivot(Arc entering);
  void detach(Node node);
  void attach(Node node, Node parent);
  void refresh_subtree(Node top);

  Node sources_;
  Node hub_;
  double rounding_ = 0;
  std::vector<Branch> tree_;
  std::vector<double> potentials_;
  std::vector<Node> queue_;
  std::vector<Arc> arcs_;
  std::minstd_rand random_;
};

}  // namespace rkpd
