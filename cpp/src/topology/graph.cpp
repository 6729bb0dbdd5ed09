#include "topology/graph.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "support/parallel.hpp"
#include "topology/hash.hpp"
#include "topology/order.hpp"
#include "topology/union_find.hpp"

namespace rkpd::topology {
namespace {

using Node = std::uint32_t;

// The table of the latest pairs of nodes takes 64 kB.
constexpr int kMaxSeenBits = 12;

// Compilers turn a ?: on data into a branch, which on noise is mispredicted half of the time.
template <class T>
T choose(bool first, T a, T b) {
  return b ^ ((a ^ b) & -T{first});
}

// Calls visit(i) for each i below `size`, in order, with checkpoints.
template <class Visit>
void sweep(std::size_t size, const Visit& visit) {
  for (std::size_t begin = 0; begin < size; begin += kCheapGrain) {
    if (begin > 0) checkpoint();
    for (std::size_t i = begin, end = std::min(size, begin + kCheapGrain); i < end; ++i) visit(i);
  }
}

bool is_elder(const Event* nodes, Node a, Node b) {
  return (nodes[a].time < nodes[b].time) | ((nodes[a].time <= nodes[b].time) & (a < b));
}

// Of links between the same two nodes only the first can merge them. Such links are mostly close in the list,
// so a small table of the latest pairs finds nearly all.
void drop_parallel_links(Buffer<Link>& all_links) {
  struct Seen {
    std::uint64_t pair = 0;
    std::uint32_t link = 0;
  };
  const int bits = std::min<int>(kMaxSeenBits, std::bit_width(all_links.size()));
  std::vector<Seen> table(std::size_t{1} << bits);
  Buffer<std::uint8_t> needed(all_links.size());
  Link* links = all_links.data();
  sweep(all_links.size(), [links, bits, table = table.data(), needed = needed.data()](std::uint32_t i) {
    const Node a = links[i].a, b = links[i].b;
    const std::uint64_t pair = std::uint64_t{a + b} << 32 | std::min(a, b);
    Seen& seen = table[hash_of(pair, bits)];
    const bool same = seen.pair == pair, later = same & (links[i].event.time >= links[seen.link].event.time);
    const std::uint32_t other = choose(same, seen.link, i);
    needed[other] = later;
    needed[i] = !later;
    seen = {pair, choose(later, other, i)};
  });
  std::size_t kept = 0;
  sweep(all_links.size(), [&, links, needed = needed.data()](std::size_t i) {
    links[kept] = links[i];
    kept += needed[i];
  });
  all_links.resize(kept);
}

// Kruskal's algorithm, for the graphs on which rounds stall.
void merge_in_order(Graph& graph) {
  const Buffer<Event> order =
      sorted_events(graph.links.size(), [&](std::size_t i) { return graph.links[i].event.time; });
  UnionFind components(graph.nodes.size());
  sweep(order.size(), [&](std::size_t i) {
    const Link& link = graph.links[order[i].name];
    Node elder = components.root(link.a), younger = components.root(link.b);
    if (elder == younger) return;
    if (is_elder(graph.nodes.data(), younger, elder)) std::swap(elder, younger);
    components.absorb(elder, younger);
    graph.merges.push_back({graph.nodes[younger], link.event});
  });
  std::size_t kept = 0;
  sweep(graph.nodes.size(), [&](Node node) {
    if (components.root(node) == node) graph.nodes[kept++] = graph.nodes[node];
  });
  graph.nodes.resize(kept);
  graph.links.clear();
}

}  // namespace

void Contraction::merge_all(Graph& graph) {
  merge_most(graph, 0, 0);
  merge_in_order(graph);
}

void Contraction::merge_most(Graph& graph, std::size_t front, std::size_t back) {
  graph.merges.reserve(graph.merges.size() + graph.nodes.size());
  // A round pays while it removes a quarter of the links, which also bounds the work of all rounds.
  for (std::size_t before = 2 * graph.links.size(); 4 * graph.links.size() < 3 * before;) {
    before = graph.links.size();
    find_first_links(graph);
    merge_at_first_links(graph, front, back);
    // A plane graph with no parallel links has fewer than three for each node.
    if (graph.links.size() > 3 * graph.nodes.size()) drop_parallel_links(graph.links);
  }
}

void Contraction::find_first_links(const Graph& graph) {
  firsts_.resize(graph.nodes.size());
  First* firsts = firsts_.data();
  sweep(firsts_.size(),
        [&](std::uint64_t node) { firsts[node] = {std::numeric_limits<double>::infinity(), node << 32}; });
  // Backwards, since of links with the same time the last one offered wins.
  sweep(graph.links.size(), [&, links = graph.links.rbegin()](std::size_t i) {
    const double time = links[i].event.time;
    const std::uint64_t name = links[i].event.name, a = links[i].a, b = links[i].b;
    const auto offer = [&](First& first, std::uint64_t other) {
      first = {first.time < time ? first.time : time,
               choose(first.time < time, first.other_and_name, other << 32 | name)};
    };
    offer(firsts[a], b);
    offer(firsts[b], a);
  });
}

// A node dies at its first link if that leads to an elder node. On noise two in three do, and finding them
// needs no sort and no leaps through memory.
void Contraction::merge_at_first_links(Graph& graph, std::size_t front, std::size_t back) {
  const std::size_t count = graph.nodes.size();
  std::size_t merged = graph.merges.size(), kept = 0;
  graph.merges.resize(merged + count);
  survivors_.resize(count);
  Node* lead = leads(count);
  const Event* nodes = graph.nodes.data();
  const First* firsts = firsts_.data();
  Merge* merges = graph.merges.data();
  Event* survivors = survivors_.data();
  sweep(count, [&](Node node) {
    const First first = firsts[node];
    const Node other = first.other_and_name >> 32;
    const bool is_free = node - front < count - front - back, dies = is_free & is_elder(nodes, other, node);
    merges[merged].node = survivors[kept] = nodes[node];
    merges[merged].link = {first.time, static_cast<std::uint32_t>(first.other_and_name)};
    lead[node] = choose<Node>(dies, other, count + kept);
    merged += dies;
    kept += !dies;
  });
  graph.merges.resize(merged);
  graph.nodes.assign(survivors_.begin(), survivors_.begin() + kept);
  follow_leads(graph, count);
}

std::uint32_t* Contraction::leads(std::size_t count) {
  leads_.resize(2 * count);
  return leads_.data();
}

void Contraction::follow_leads(Graph& graph, std::size_t count) {
  Node* lead = leads_.data();
  std::iota(lead + count, lead + count + graph.nodes.size(), static_cast<Node>(count));
  // One pass each way ends nearly every path, and costs no mispredicted branch.
  sweep(count, [&](std::size_t end) { lead[end] = lead[lead[end]]; });
  sweep(count, [&](std::size_t i) {
    const std::size_t end = count - 1 - i;
    Node at = lead[lead[lead[end]]];
    while (at < count) at = lead[at] = lead[lead[at]];
    lead[end] = at;
  });
  std::size_t kept = 0;
  sweep(graph.links.size(), [&, links = graph.links.data()](std::size_t i) {
    const Node a = lead[links[i].a] - count, b = lead[links[i].b] - count;
    links[kept] = {links[i].event, a, b};
    kept += a != b;
  });
  graph.links.resize(kept);
}

}  // namespace rkpd::topology
