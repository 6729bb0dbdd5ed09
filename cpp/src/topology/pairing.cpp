#include "topology/pairing.hpp"

#include <algorithm>

#include "support/parallel.hpp"
#include "topology/flow.hpp"
#include "topology/order.hpp"
#include "topology/reduction.hpp"
#include "topology/union_find.hpp"

namespace rkpd::topology {
namespace {

// Critical cells in a task: each takes 0.02 to 1 microseconds.
constexpr std::size_t kPathGrain = 1024;
constexpr std::size_t kFlowGrain = 256;

using Link = std::array<Id, 2>;

// For each critical edge, the minima below its two ends. With `dual`, the critical top cells that flow to
// the two sides of each critical wall, where the outside counts as one more.
Buffer<Link> trace_links(const Gradient& gradient, bool dual) {
  const Lattice& lattice = gradient.lattice();
  const auto& cells = gradient.cells[dual ? lattice.dim() - 1 : 1];
  const Id outside = gradient.cells[dual ? lattice.dim() : 0].size();
  Buffer<Link> links(cells.size());
  PerWorker<PathFollower> followers;
  parallel_for(cells.size(), kPathGrain, [&](std::size_t begin, std::size_t end) {
    PathFollower& follower = followers.local();
    for (std::size_t i = begin; i < end; ++i) {
      const Axes axes = lattice.axes(cells[i].cell);
      const unsigned axis = std::countr_zero(dual ? ~axes : axes);
      for (const unsigned side : {0U, 1U})
        links[i][side] =
            std::min(outside, follower.end_of(gradient, lattice.incident(cells[i].cell, 2 * axis + side)));
    }
  });
  return links;
}

// Union-find with the elder rule. Calls die(node, link) when a link ends the component whose eldest is
// `node`.
template <class Order, class Elder, class Die>
void merge_components(std::size_t nodes, const Buffer<Link>& links, const Order& link_at,
                      const Elder& is_elder, const Die& die) {
  UnionFind components(nodes);
  for (std::size_t i = 0; i < links.size(); ++i) {
    if ((i + 1) % kCheapGrain == 0) checkpoint();
    const Id link = link_at(i);
    Id elder = components.root(links[link][0]), younger = components.root(links[link][1]);
    if (elder == younger) continue;
    if (is_elder(younger, elder)) std::swap(elder, younger);
    components.absorb(elder, younger);
    die(younger, link);
  }
}

class Pairing {
 public:
  Pairing(const Gradient& gradient, std::size_t max_dim)
      : gradient_(gradient), dim_(gradient.lattice().dim()) {
    const bool higher = max_dim > 0 && dim_ > 1;
    for (std::size_t k = 0; k <= dim_; ++k) killers_[k].assign(gradient.cells[k].size(), kNoCell);
    for (std::size_t k = 1; k < (higher ? dim_ : 2); ++k) orders_[k] = ascending_order(gradient.heights[k]);
    const Buffer<Link> edges = trace_links(gradient, false);
    const Buffer<Link> walls = higher ? trace_links(gradient, true) : Buffer<Link>();
    // No cell is in both kinds of pair, so the two tasks write to different entries.
    parallel_for(higher ? 2 : 1, edges.size() > kPathGrain ? 1 : 2, [&](std::size_t begin, std::size_t end) {
      if (begin == 0) pair_components(edges);
      if (end == 2) pair_voids(walls);
    });
    for (std::size_t k = dim_ - 1; higher && k >= 2; --k) pair_by_reduction(k);
  }

  PerDimension<Id> killers() && { return std::move(killers_); }

 private:
  void pair(std::size_t k, Id birth, Id death) {
    killers_[k][birth] = death;
    killers_[k + 1][death] = kKills;
  }

  void pair_components(const Buffer<Link>& edges) {
    merge_components(
        gradient_.cells[0].size(), edges, [&](std::size_t i) { return orders_[1][i]; },
        [&](Id a, Id b) { return gradient_.enters_before(0, a, b); },
        [&](Id vertex, Id edge) { pair(0, vertex, edge); });
  }

  // By Alexander duality, the voids are the components of the complement, with time reversed.
  void pair_voids(const Buffer<Link>& walls) {
    const Id outside = gradient_.cells[dim_].size();
    merge_components(
        outside + 1, walls, [&](std::size_t i) { return orders_[dim_ - 1][walls.size() - 1 - i]; },
        [&](Id a, Id b) { return a == outside || (b != outside && gradient_.enters_before(dim_, b, a)); },
        [&](Id top, Id wall) { pair(dim_ - 1, wall, top); });
  }

  // Pairs k-cells with (k - 1)-cells. Cells that are already paired would not change the result (clearing and
  // compression: Bauer, Kerber and Reininghaus, 2014), so the matrix leaves them out.
  void pair_by_reduction(std::size_t k) {
    const Buffer<Id> row_cells = unpaired(k - 1), column_cells = unpaired(k);
    const Buffer<Id> rows = places(row_cells, k - 1), column_places = places(column_cells, k);
    Buffer<Column> columns(column_cells.size());
    PerWorker<Flow> flows;
    // In the lattice's order, since neighbouring cells read the same memory.
    const auto storage =
        parallel_map(column_places.size(), kFlowGrain, [&](std::size_t begin, std::size_t end) {
          std::vector<std::uint32_t> entries;
          std::array<std::size_t, kFlowGrain + 1> starts{};
          for (std::size_t i = begin; i < end; ++i) {
            if (column_places[i] != kNoCell) {
              for (const Id facet : flows.local().boundary(gradient_, gradient_.cells[k][i].cell)) {
                if (rows[facet] != kNoCell) entries.push_back(rows[facet]);
              }
              std::sort(entries.begin() + starts[i - begin], entries.end());
            }
            starts[i - begin + 1] = entries.size();
          }
          for (std::size_t i = begin; i < end; ++i) {
            if (column_places[i] == kNoCell) continue;
            columns[column_places[i]] = {entries.data() + starts[i - begin],
                                         entries.data() + starts[i - begin + 1]};
          }
          return entries;
        });
    const std::vector<std::int64_t> pivots = reduced_pivots(columns, row_cells.size());
    for (std::size_t column = 0; column < pivots.size(); ++column) {
      if (pivots[column] >= 0) pair(k - 1, row_cells[pivots[column]], column_cells[column]);
    }
  }

  // In the order in which they enter.
  Buffer<Id> unpaired(std::size_t k) const {
    Buffer<Id> cells(orders_[k].size());
    std::size_t count = 0;
    for (const Id cell : orders_[k]) {
      cells[count] = cell;
      count += killers_[k][cell] == kNoCell;
    }
    cells.resize(count);
    return cells;
  }

  Buffer<Id> places(const Buffer<Id>& cells, std::size_t k) const {
    Buffer<Id> result(killers_[k].size(), kNoCell);
    for (std::size_t place = 0; place < cells.size(); ++place) result[cells[place]] = place;
    return result;
  }

  const Gradient& gradient_;
  std::size_t dim_;
  PerDimension<Id> orders_;
  PerDimension<Id> killers_;
};

}  // namespace

PerDimension<Id> pair_cells(const Gradient& gradient, std::size_t max_dim) {
  return Pairing(gradient, max_dim).killers();
}

}  // namespace rkpd::topology
