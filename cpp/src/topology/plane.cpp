#include "topology/plane.hpp"

#include <algorithm>
#include <limits>

#include "support/parallel.hpp"
#include "topology/strip.hpp"

// In the plane, components are those of one graph, and loops are those of its dual. Both are read from bit
// masks of lines, at a few comparisons for each pixel. Strips of lines are done apart, in the cache, and most
// nodes die there. The rest are merged in the graph of all strips.

namespace rkpd::topology {
namespace {

// A strip of such rows takes up to 0.2 s, and has few checkpoints.
constexpr std::int64_t kMaxWidth = 1 << 16;
// A strip's graphs then fit the second-level cache on noise.
constexpr std::size_t kStripPixels = 1 << 15;
// With fewer, too many nodes are near the shared lines.
constexpr std::size_t kMinStripRows = 64;
// With fewer, starting a thread costs more than it saves.
constexpr std::size_t kParallelPixels = 1 << 17;
constexpr std::size_t kParallelNodes = 1 << 15;
// The most that joining the strips and sorting hold for a bar.
constexpr double kBytesPerBar = 100;

std::vector<Strip> merge_in_strips(const Lines& lines) {
  const std::size_t count = lines.count(), width = lines.plane().width;
  const std::size_t rows = std::max(kMinStripRows, kStripPixels / width);
  std::vector<Strip> strips(std::max<std::size_t>(1, (count + 1) / (2 * rows)));
  const auto cut = [&](std::size_t strip) { return strip * count / strips.size(); };
  PerWorker<StripWorker> workers;
  const std::size_t grain = (count + 1) / 2 * width < kParallelPixels ? strips.size() : 1;
  parallel_for(strips.size(), grain, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) strips[i] = workers.local().run(lines, cut(i), cut(i + 1));
  });
  return strips;
}

template <class List>
std::size_t total(const std::vector<Strip>& strips, std::size_t kind, List Graph::* list) {
  std::size_t size = 0;
  for (const Strip& strip : strips) size += (strip[kind].graph.*list).size();
  return size;
}

// The nodes and links that are left in all strips.
Graph joined(const std::vector<Strip>& strips, std::size_t kind) {
  Graph whole{{kOutside}, {}, {}};
  whole.links.reserve(total(strips, kind, &Graph::links));
  std::size_t shared = 0;
  for (const Strip& strip : strips) {
    checkpoint();
    const Graph& part = strip[kind].graph;
    const std::uint32_t offset = whole.nodes.size() - shared - 1;
    whole.nodes.insert(whole.nodes.end(), part.nodes.begin() + 1 + shared, part.nodes.end());
    for (const Link& link : part.links)
      whole.links.push_back({link.event, link.a + (link.a > 0) * offset, link.b + (link.b > 0) * offset});
    shared = strip[kind].back;
  }
  return whole;
}

// The merges that span the strips. A component that never dies is given a link at infinity.
Buffer<Merge> last_merges(const std::vector<Strip>& strips, std::size_t kind) {
  Graph whole = joined(strips, kind);
  Contraction().merge_all(whole);
  for (const Event& node : std::span(whole.nodes).subspan(1))
    whole.merges.push_back({node, {std::numeric_limits<double>::infinity(), node.name}});
  return std::move(whole.merges);
}

// Plateaus make many bars of length zero, which are left out here to save sorting them.
Bars bars_of(const std::vector<Strip>& strips, std::size_t kind, double sign) {
  const Buffer<Merge> last = last_merges(strips, kind);
  const std::size_t count = total(strips, kind, &Graph::merges) + last.size();
  Bars bars{Buffer<Pair>(count), Buffer<Origin>(count)};
  std::size_t bar = 0;
  const auto append = [&](const Buffer<Merge>& merges) {
    checkpoint();
    for (const auto& [node, link] : merges) {
      bars.pairs[bar] = pair_of(node.time, link.time, sign);
      bars.origins[bar] = kind == 0 ? Origin{node.name, link.name} : Origin{link.name, node.name};
      bar += node.time < link.time;
    }
  };
  for (const Strip& strip : strips) append(strip[kind].graph.merges);
  append(last);
  bars.pairs.resize(bar);
  bars.origins.resize(bar);
  return bars;
}

}  // namespace

bool is_plane(const ArrayView& array) { return array.dim == 2 && array.shape[1] <= kMaxWidth; }

std::vector<Bars> plane_bars(const ArrayView& array, bool superlevel, Cells cells, bool loops) {
  const Stage stage("computing persistence");
  const Lines lines(array, superlevel, cells);
  const std::vector<Strip> strips = merge_in_strips(lines);
  std::vector<Bars> bars(loops ? 2 : 1);
  std::size_t nodes = 0;
  for (std::size_t kind = 0; kind < bars.size(); ++kind)
    nodes += total(strips, kind, &Graph::nodes) + total(strips, kind, &Graph::merges);
  require_memory(kBytesPerBar * nodes, "persistence on this array", "crop or downsample it");
  parallel_for(bars.size(), nodes < kParallelNodes ? 2 : 1, [&](std::size_t begin, std::size_t end) {
    for (std::size_t kind = begin; kind < end; ++kind)
      bars[kind] = bars_of(strips, kind, lines.sign(kind == 1));
  });
  return bars;
}

}  // namespace rkpd::topology
