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
// On more tiles a few cells can be much work, as each flows far on a smooth grid.
constexpr std::size_t kManyTiles = 64;
// The slabs of each stage of a reduction. Each costs a pass over all rows, so more do not pay.
constexpr std::array<std::size_t, 2> kSlabs{8, 2};
// About a millisecond of work.
constexpr std::size_t kMinSlabColumns = 8192;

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
    for_each_index(count, [&](Id rank) {
      by_rank[rank] = ids[order[rank].name];
      ranks[by_rank[rank]] = rank;
    });
  }

  Buffer<Id> ids;      // Ascending.
  Buffer<Id> by_rank;  // In the order in which they enter.
  Buffer<Id> ranks;    // Of every cell; `kNoCell` for a paired one.
};

// The boundaries of unpaired k-cells, in the order in which they enter. Rows are the ranks of `facets`.
class BoundaryMatrix {
 public:
  BoundaryMatrix(const Gradient& gradient, std::size_t k, const Unpaired& cells, const Unpaired& facets)
      : columns(cells.ids.size()), cells_(cells), rows_(facets.ids.size()) {
    PerWorker<std::optional<Flow>> flows;
    const std::size_t grain =
        gradient.lattice().tiles() > kManyTiles ? task_size(columns.size(), 1, kFlowGrain) : kFlowGrain;
    // In the lattice's order, since neighbouring cells read the same memory.
    boundaries_ = parallel_map(columns.size(), grain, [&](std::size_t begin, std::size_t end) {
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
  }

  // Nearly every column that is added to another lies close to it in the lattice. So slabs go first, in
  // parallel and in the cache, and leave little for the whole. The last rows come out the same.
  void reduce() {
    for (const std::size_t slabs : kSlabs) {
      if (columns.size() < slabs * kMinSlabColumns) continue;
      parallel_tasks(slabs, [&](std::size_t slab) { reduce_slab(slab, slabs); });
    }
    topology::reduce(columns, rows_, reduced_[0]);
  }

  Buffer<Column> columns;

 private:
  void reduce_slab(std::size_t slab, std::size_t slabs) {
    const Id first = cells_.ids[slab * columns.size() / slabs],
             last = cells_.ids[(slab + 1) * columns.size() / slabs - 1];
    Buffer<Id> ranks(columns.size() + 1);
    std::size_t count = 0;
    for (Id rank = 0; rank < columns.size(); ++rank) {
      ranks[count] = rank;
      count += cells_.by_rank[rank] - first <= last - first;
    }
    Buffer<Column> part = gather(columns, std::span(ranks).first(count));
    topology::reduce(part, rows_, reduced_[slab]);
    for (std::size_t i = 0; i < count; ++i) columns[ranks[i]] = part[i];
  }

  const Unpaired& cells_;
  std::size_t rows_;
  std::vector<std::vector<std::uint32_t>> boundaries_;
  std::array<std::pmr::monotonic_buffer_resource, kSlabs[0]> reduced_;
};

// Pairs k-cells with (k - 1)-cells. Cells that are already paired would not change the result (clearing and
// compression: Bauer, Kerber and Reininghaus, 2014), so the matrix leaves them out.
void pair_by_reduction(const Gradient& gradient, std::size_t k, PerDimension<Id>& killers) {
  const Unpaired facets(gradient.heights[k - 1], killers[k - 1]), cells(gradient.heights[k], killers[k]);
  BoundaryMatrix matrix(gradient, k, cells, facets);
  matrix.reduce();
  for_each_index(matrix.columns.size(), [&](std::size_t rank) {
    if (matrix.columns[rank].empty()) return;
    killers[k - 1][facets.by_rank[matrix.columns[rank].back()]] = cells.by_rank[rank];
    killers[k][cells.by_rank[rank]] = kKills;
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
