#pragma once

#include <array>
#include <limits>
#include <vector>

#include "topology/graph.hpp"
#include "topology/lines.hpp"

namespace rkpd::topology {

/// Node 0 of each graph of a plane. The primal graph has no link to it.
inline constexpr Event kOutside{-std::numeric_limits<double>::infinity(), 0};

/// What is left of one graph of some lines. Events are named by their pixels. Two strips share a line of each
/// kind, whose pits all stay as nodes.
struct StripGraph {
  Graph graph;
  std::size_t front = 0;  ///< The nodes after the outside that the strip before also has.
  std::size_t back = 0;   ///< The last nodes, which the strip after also has.
};
/// The primal graph, whose merges are the bars of dimension 0, and the dual one, whose merges are the loops.
using Strip = std::array<StripGraph, 2>;

/// Turns lines into graphs. A ridge joins two runs of its own line, and also the runs above and below it. If
/// the pit of one of those has its value from the same pixel, the two cancel, and that run leads into the
/// other. The pits and ridges that are left are the nodes and links.
class StripWorker {
 public:
  /// Takes the ridges of the lines from `begin` to before `end`, and the pits of one more line on each side.
  Strip run(const Lines& lines, std::int64_t begin, std::int64_t end);

 private:
  struct Draft {
    std::uint32_t runs = 0;
    Graph graph;
    Contraction contraction;

    simd::GraphCursor open(std::size_t ridges, double sign);
    void close(const simd::GraphCursor& cursor);
    void contract(StripGraph& result);
  };

  void read(const Lines& lines, std::int64_t begin, std::int64_t end);
  void draft(const Lines& lines, Strip& strip);
  void contract(Strip& strip);

  Buffer<simd::LineWord> words_;
  std::vector<simd::Line> lines_;
  std::vector<std::uint32_t> outer_runs_;  ///< Those at the ends of the dual lines.
  std::array<Draft, 2> drafts_;
};

}  // namespace rkpd::topology
