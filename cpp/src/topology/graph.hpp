#pragma once

#include <cstdint>
#include <span>

#include "simd/events.hpp"
#include "support/memory.hpp"

namespace rkpd::topology {

using simd::Event;
using simd::Link;

/// A component's eldest node, and the link at which it joins an elder component.
struct Merge {
  Event node;
  Event link;
};

/// A graph whose nodes and links enter over time. Of two with the same time, the first listed is the elder.
struct Graph {
  Buffer<Event> nodes;
  Buffer<Link> links;
  Buffer<Merge> merges;  ///< Of the nodes that are gone, in no order.
};

/// Merges a graph's components by the elder rule. It holds working arrays, and can serve graph after graph.
class Contraction {
 public:
  /// Leaves only the nodes that never die.
  void merge_all(Graph& graph);
  /// Makes the merges that are quick to find. The graph may be part of a larger one, which has further links
  /// to its first `front` and last `back` nodes. Those nodes stay, and all that stay keep their order.
  void merge_most(Graph& graph, std::size_t front, std::size_t back);

  /// Room for what each of `count` ends of links stands for: another end, or node i if it holds `count + i`.
  std::uint32_t* leads(std::size_t count);
  /// Moves each link to the nodes that its ends lead to, and drops it if they are the same.
  void follow_leads(Graph& graph, std::size_t count);

 private:
  /// A node's first link. The node at its other end is in the high half, and its name in the low half.
  struct First {
    double time;
    std::uint64_t other_and_name;
  };

  void find_first_links(const Graph& graph);
  void merge_at_first_links(Graph& graph, std::size_t front, std::size_t back);

  Buffer<First> firsts_;
  Buffer<std::uint32_t> leads_;
  Buffer<Event> survivors_;
};

}  // namespace rkpd::topology
