#include "topology/plane.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "simd/lines.hpp"
#include "support/arrays.hpp"
#include "support/parallel.hpp"
#include "topology/graph.hpp"

// In the plane, components are those of one graph, and loops are those of its dual graph, in which time runs
// backwards and the outside is a node. Both are read from *lines* of cells. Primal lines, of vertices and the
// edges between them, alternate with dual lines, of edges and squares. One kind has the array's rows for
// values, and the other has the larger or smaller of the rows on either side.
//
// Along a line only the turns matter: the *pits*, which enter first in the line's own time, and the *ridges*,
// which part it into *runs* with one pit each. A ridge also lies between two runs of the lines above and
// below. If the pit of one has its value from the same pixel as the ridge, the two cancel, and that run leads
// into the other. The pits and ridges that are left are the nodes and links. Lines are bit masks, so all of
// this costs a few comparisons for each pixel, and the rest goes by the number of turns.
//
// Strips of lines are done apart, in the cache, and most nodes die there. Two strips share a line of each
// kind, whose pits all stay as nodes until the strips are joined.

namespace rkpd::topology {
namespace {

using simd::kWordColumns;
using simd::Line;

constexpr double kInfinity = std::numeric_limits<double>::infinity();
// A strip of such rows takes half a second on noise, between checkpoints.
constexpr std::int64_t kMaxWidth = 1 << 20;
// A strip's graphs then fit the second-level cache on noise, unless its shared lines would be too large a
// part.
constexpr std::size_t kStripPixels = 1 << 15;
constexpr std::size_t kMinStripRows = 32;
// With fewer, starting a thread costs more than it saves.
constexpr std::size_t kParallelPixels = 1 << 18;
// The most that joining the strips and sorting hold for a bar.
constexpr double kBytesPerBar = 100;

// An array as lines. Even lines are primal. Those before the first and after the last are the outside.
class Lines {
 public:
  Lines(const ArrayView& array, bool superlevel, Cells cells)
      : plane{array.values, static_cast<std::size_t>(array.shape[1]), superlevel,
              (cells == Cells::top) == superlevel},
        rows_(array.shape[0]),
        first_row_line_(cells == Cells::top),
        last_rows_from_(std::max<std::int64_t>(0, rows_ - 1 - kWordColumns / plane.width - 1) * plane.width),
        last_rows_(array.values + last_rows_from_, array.values + volume(array.shape)) {
    last_rows_.resize(last_rows_.size() + kWordColumns);
  }

  std::int64_t count() const { return 2 * (rows_ + first_row_line_) - 1; }
  // Times in a graph are the values times this.
  double sign(bool is_dual) const { return is_dual == plane.superlevel ? 1 : -1; }

  // Fills `words`, and numbers the line's runs from `run` on.
  Line read(std::int64_t number, simd::LineWord* words, std::uint32_t& run) const {
    Line line{words, 0, 0, number % 2 != 0};
    if (number < 0 || number == count()) {
      std::fill_n(words, (plane.width - 1) / kWordColumns + 1, simd::LineWord{0, 0, 0, run});
    } else {
      const std::int64_t first = std::max<std::int64_t>(number - first_row_line_, 0) / 2,
                         second = std::min((number - first_row_line_ + 1) / 2, rows_ - 1);
      line.first_pixel = first * plane.width;
      line.to_second = (second - first) * plane.width;
      if (kernels.find_turns(plane, line, row(first), row(second), run)) throw FoundNan();
    }
    ++run;
    return line;
  }

  const simd::LineKernels& kernels = simd::kernels<simd::LineKernels>();
  const simd::Plane plane;

 private:
  const double* row(std::size_t number) const {
    const std::size_t pixel = number * plane.width;
    return pixel < last_rows_from_ ? plane.values + pixel : &last_rows_[pixel - last_rows_from_];
  }

  std::int64_t rows_;
  std::int64_t first_row_line_;
  std::size_t last_rows_from_;
  std::vector<double> last_rows_;  // A copy with room for the kernels to read past the end.
};

// What is left of one graph of a strip. Node 0 is the outside, which the primal graph has no link to.
struct Part {
  Graph graph;
  std::size_t front = 0;  // The nodes after node 0 that the strip before also has.
  std::size_t back = 0;   // The last nodes, which the strip after also has.
};
using Strip = std::array<Part, 2>;  // Primal, then dual.

class StripWorker {
 public:
  // Takes the ridges of the lines from `begin` to before `end`, which needs one more line on each side.
  Strip run(const Lines& lines, std::int64_t begin, std::int64_t end) {
    read(lines, begin - 1, end + 1);
    std::array cursors{open(0, lines.sign(false)), open(1, lines.sign(true))};
    std::array<std::size_t, 2> front{}, back{};
    const std::size_t count = lines_.size();
    for (std::size_t i = 0; i < count; ++i) {
      const bool is_dual = lines_[i].is_dual;
      if (i + 2 < count)
        lines.kernels.cross_ridges(lines.plane, &lines_[i + 1], i >= 2, i + 4 < count, cursors.data());
      const Event* first = cursors[is_dual].node;
      lines.kernels.add_pits(lines.plane, lines_[i], cursors[is_dual]);
      (i < 2 ? front : back)[is_dual] = cursors[is_dual].node - first;
    }
    for (std::size_t kind = 0; kind < 2; ++kind) close(graphs_[kind], cursors[kind]);
    Strip strip{Part{{}, front[0], back[0]}, Part{{}, front[1], back[1]}};
    merge(strip);
    return strip;
  }

 private:
  void read(const Lines& lines, std::int64_t begin, std::int64_t end) {
    const std::size_t words = (lines.plane.width - 1) / kWordColumns + 1;
    words_.resize((end - begin) * words);
    lines_.clear();
    outer_runs_.clear();
    runs_ = {};
    for (std::int64_t number = begin; number < end; ++number) {
      const std::uint32_t first = runs_[number & 1];
      lines_.push_back(lines.read(number, &words_[(number - begin) * words], runs_[number & 1]));
      if (lines_.back().is_dual) outer_runs_.insert(outer_runs_.end(), {first, runs_[1] - 1});
    }
  }

  simd::GraphCursor open(std::size_t kind, double sign) {
    // One end more than there are runs leads to the outside, so that there are no more nodes than ends.
    const std::uint32_t ends = ++runs_[kind];
    Graph& graph = graphs_[kind];
    graph.nodes.resize(ends);
    graph.links.resize(runs_[0] + runs_[1]);
    graph.nodes[0] = {-kInfinity, 0};
    std::uint32_t* leads = contractions_[kind].leads(ends);
    leads[ends - 1] = ends;
    if (kind == 1) {
      for (const std::uint32_t run : outer_runs_) leads[run] = ends;
    }
    return {&graph.nodes[1], graph.links.data(), leads, ends + 1, sign};
  }

  static void close(Graph& graph, const simd::GraphCursor& cursor) {
    graph.nodes.resize(cursor.node - graph.nodes.data());
    graph.links.resize(cursor.link - graph.links.data());
  }

  // The two graphs list the same ridges, and one that makes a merge in either makes none in the other. So the
  // graph with more nodes goes first, and spares the other most of its links.
  void merge(Strip& strip) {
    const std::size_t first = graphs_[1].nodes.size() > graphs_[0].nodes.size(), second = 1 - first;
    Graph &larger = graphs_[first], &smaller = graphs_[second];
    for (std::uint32_t i = 0; i < larger.links.size(); ++i) larger.links[i].event.name = i;
    contract(first, strip[first]);
    for (Merge& merge : strip[first].graph.merges) {
      Link& twin = smaller.links[merge.link.name];
      twin.a = twin.b;
      merge.link.name = twin.event.name;
    }
    for (Link& link : strip[first].graph.links) link.event.name = smaller.links[link.event.name].event.name;
    contract(second, strip[second]);
  }

  void contract(std::size_t kind, Part& part) {
    Graph& graph = graphs_[kind];
    contractions_[kind].follow_leads(graph, runs_[kind]);
    contractions_[kind].merge_most(graph, 1 + part.front, part.back);
    part.graph = {graph.nodes, graph.links, std::move(graph.merges)};
  }

  Buffer<simd::LineWord> words_;
  std::vector<Line> lines_;
  std::array<std::uint32_t, 2> runs_{};
  std::vector<std::uint32_t> outer_runs_;  // Those at the ends of the dual lines.
  std::array<Graph, 2> graphs_;
  std::array<Contraction, 2> contractions_;
};

std::vector<Strip> merge_in_strips(const Lines& lines) {
  const std::size_t count = lines.count(), width = lines.plane.width;
  const std::size_t strips =
      std::max<std::size_t>(1, count / (2 * std::max(kMinStripRows, kStripPixels / width)));
  std::vector<Strip> result(strips);
  PerWorker<StripWorker> workers;
  parallel_for(strips, count / 2 * width < kParallelPixels ? strips : 1,
               [&](std::size_t begin, std::size_t end) {
                 for (std::size_t i = begin; i < end; ++i)
                   result[i] = workers.local().run(lines, i * count / strips, (i + 1) * count / strips);
               });
  return result;
}

// The nodes and links that are left in all strips.
Graph joined(const std::vector<Strip>& strips, std::size_t kind) {
  Graph whole{{{-kInfinity, 0}}, {}, {}};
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
    whole.merges.push_back({node, {kInfinity, node.name}});
  return std::move(whole.merges);
}

Bars bars_of(const std::vector<Strip>& strips, std::size_t kind, double sign) {
  std::vector<std::size_t> starts{0};
  for (const Strip& strip : strips) starts.push_back(starts.back() + strip[kind].graph.merges.size());
  Bars bars{Buffer<Pair>(starts.back()), Buffer<Origin>(starts.back())};
  parallel_for(strips.size(), starts.back() < kCheapGrain ? strips.size() : 1,
               [&](std::size_t begin, std::size_t end) {
                 for (std::size_t bar = starts[begin]; begin < end; ++begin) {
                   for (const auto& [node, link] : strips[begin][kind].graph.merges) {
                     bars.pairs[bar] = pair_of(node.time, link.time, sign);
                     bars.origins[bar++] =
                         kind == 0 ? Origin{node.name, link.name} : Origin{link.name, node.name};
                   }
                 }
               });
  return bars;
}

}  // namespace

bool is_plane(const ArrayView& array) { return array.dim == 2 && array.shape[1] <= kMaxWidth; }

std::vector<Bars> plane_bars(const ArrayView& array, bool superlevel, Cells cells, bool loops) {
  const Stage stage("computing persistence");
  const Lines lines(array, superlevel, cells);
  std::vector<Bars> bars(loops ? 2 : 1);
  std::vector<Strip> strips = merge_in_strips(lines);
  std::size_t merges = 0, nodes = 0;
  for (const Strip& strip : strips) {
    for (const Part& part : strip) {
      merges += part.graph.merges.size();
      nodes += part.graph.nodes.size();
    }
  }
  require_memory(kBytesPerBar * (merges + nodes), "persistence on this grid",
                 "use a coarser grid or a smaller region");
  Strip last;
  parallel_for(bars.size(), nodes < 4096 ? 2 : 1, [&](std::size_t begin, std::size_t end) {
    for (std::size_t kind = begin; kind < end; ++kind) last[kind].graph.merges = last_merges(strips, kind);
  });
  strips.push_back(std::move(last));
  for (std::size_t kind = 0; kind < bars.size(); ++kind)
    bars[kind] = bars_of(strips, kind, lines.sign(kind == 1));
  return bars;
}

}  // namespace rkpd::topology
