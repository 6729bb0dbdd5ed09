#include "topology/pairing.hpp"

#include <optional>

#include "support/parallel.hpp"
#include "topology/flow.hpp"
#include "topology/merging.hpp"
#include "topology/order.hpp"
#include "topology/reduction.hpp"

namespace rkpd::topology {
namespace {

// Critical cells in a task: each takes 0.1 to 10 microseconds.
constexpr std::size_t kFlowGrain = 256;
constexpr std::size_t kManyTiles = 64;

// The critical cells of one dimension that have no partner yet.
struct Unpaired {
  Unpaired(const Buffer<double>& heights, const Buffer<Id>& killers)
      : ids(killers.size()), ranks(killers.size(), kNoCell) {
    std::size_t count = 0;
    for (Id id = 0; id < killers.size(); ++id) {
      ids[count] = id;
      count += killers[id] == kNoCell;
    }
    ids.resize(count);
    const Buffer<Event> order = sorted_events(count, [&](std::size_t i) { return heights[ids[i]]; });
    by_rank.resize(count);
    rkpd::for_each_index(count, [&](Id rank) {
      by_rank[rank] = ids[order[rank].name];
      ranks[by_rank[rank]] = rank;
    });
  }

  Buffer<Id> ids;      // Ascending.
  Buffer<Id> by_rank;  // In the order in which they enter.
  Buffer<Id> ranks;    // Of every cell; `kNoCell` for a paired one.
};

// Pairs k-cells with (k - 1)-cells. Cells that are already paired would not change the result (clearing and
// compression: Bauer, Kerber and Reininghaus, 2014), so the matrix leaves them out.
void pair_by_reduction(const Gradient& gradient, std::size_t k, PerDimension<Id>& killers) {
  const Unpaired facets(gradient.heights[k - 1], killers[k - 1]), cells(gradient.heights[k], killers[k]);
  Buffer<Column> columns(cells.ids.size());
  PerWorker<std::optional<Flow>> flows;
  // On a large smooth grid there are few cells, and each flows far.
  const std::size_t grain =
      gradient.lattice().tiles() > kManyTiles ? task_size(cells.ids.size(), 1, kFlowGrain) : kFlowGrain;
  // In the lattice's order, since neighbouring cells read the same memory.
  const auto storage = parallel_map(cells.ids.size(), grain, [&](std::size_t begin, std::size_t end) {
    std::optional<Flow>& flow = flows.local();
    if (!flow) flow.emplace(gradient, facets.ranks);
    std::vector<std::uint32_t> rows;
    std::array<std::size_t, kFlowGrain + 1> starts{};
    for (std::size_t i = 0; i < end - begin; ++i) {
      const std::span<const Id> boundary = flow->boundary(gradient.cells[k][cells.ids[begin + i]].cell);
      rows.insert(rows.end(), boundary.begin(), boundary.end());
      starts[i + 1] = rows.size();
    }
    for (std::size_t i = 0; i < end - begin; ++i)
      columns[cells.ranks[cells.ids[begin + i]]] = {rows.data() + starts[i], rows.data() + starts[i + 1]};
    return rows;
  });
  const std::vector<std::int64_t> pivots = reduced_pivots(columns, facets.ids.size());
  parallel_for(pivots.size(), kCheapGrain, [&](std::size_t begin, std::size_t end) {
    for (std::size_t column = begin; column < end; ++column) {
      if (pivots[column] < 0) continue;
      killers[k - 1][facets.by_rank[pivots[column]]] = cells.by_rank[column];
      killers[k][cells.by_rank[column]] = kKills;
    }
  });
}

}  // namespace

PerDimension<Id> pair_cells(const Gradient& gradient, std::size_t max_dim) {
  const std::size_t dim = gradient.lattice().dim();
  PerDimension<Id> killers;
  for (std::size_t k = 0; k <= dim; ++k) killers[k].assign(gradient.cells[k].size(), kNoCell);
  // The voids are found even if they are not wanted, as each clears a column that is slow to reduce.
  const bool higher = max_dim > 0 && dim > 1;
  pair_by_merging(gradient, higher, killers);
  for (std::size_t k = dim - 1; higher && k >= 2; --k) pair_by_reduction(gradient, k, killers);
  return killers;
}

}  // namespace rkpd::topology
