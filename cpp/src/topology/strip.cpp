#include "topology/strip.hpp"

namespace rkpd::topology {

simd::GraphCursor StripWorker::Draft::open(std::size_t ridges, double sign) {
  // One more run stands for the outside, so that there are no more nodes than runs.
  ++runs;
  graph.nodes.resize(runs);
  graph.nodes[0] = kOutside;
  graph.links.resize(ridges);
  std::uint32_t* leads = contraction.leads(runs);
  leads[runs - 1] = runs;
  return {graph.nodes.data() + 1, graph.links.data(), leads, runs + 1, sign};
}

void StripWorker::Draft::close(const simd::GraphCursor& cursor) {
  graph.nodes.resize(cursor.node - graph.nodes.data());
  graph.links.resize(cursor.link - graph.links.data());
}

void StripWorker::Draft::contract(StripGraph& result) {
  contraction.follow_leads(graph, runs);
  contraction.merge_most(graph, 1 + result.front, result.back);
  result.graph = {graph.nodes, graph.links, std::move(graph.merges)};
}

Strip StripWorker::run(const Lines& lines, std::int64_t begin, std::int64_t end) {
  Strip strip;
  read(lines, begin - 1, end + 1);
  draft(lines, strip);
  contract(strip);
  return strip;
}

void StripWorker::read(const Lines& lines, std::int64_t begin, std::int64_t end) {
  words_.resize((end - begin) * lines.words());
  lines_.clear();
  outer_runs_.clear();
  for (Draft& draft : drafts_) draft.runs = 0;
  for (std::int64_t number = begin; number < end; ++number) {
    std::uint32_t& runs = drafts_[number & 1].runs;
    const std::uint32_t first = runs;
    lines_.push_back(lines.read(number, &words_[(number - begin) * lines.words()], runs));
    if (lines_.back().is_dual) outer_runs_.insert(outer_runs_.end(), {first, runs - 1});
  }
}

void StripWorker::draft(const Lines& lines, Strip& strip) {
  const auto& kernels = simd::kernels<simd::LineKernels>();
  auto& [primal, dual] = drafts_;
  const std::size_t ridges = primal.runs + dual.runs - lines_.size();
  std::array cursors{primal.open(ridges, lines.sign(false)), dual.open(ridges, lines.sign(true))};
  for (const std::uint32_t run : outer_runs_) cursors[1].leads[run] = dual.runs;
  const auto is_inner = [&](std::size_t line) { return line >= 2 && line + 2 < lines_.size(); };
  // A line's pits are settled once the ridges of the next have been crossed.
  for (std::size_t i = 0; i < lines_.size(); ++i) {
    if (i + 2 < lines_.size())
      kernels.cross_ridges(lines.plane(), &lines_[i + 1], is_inner(i), is_inner(i + 2), cursors.data());
    const bool is_dual = lines_[i].is_dual;
    const Event* first = cursors[is_dual].node;
    kernels.add_pits(lines.plane(), lines_[i], cursors[is_dual]);
    (i < 2 ? strip[is_dual].front : strip[is_dual].back) = cursors[is_dual].node - first;
  }
  primal.close(cursors[0]);
  dual.close(cursors[1]);
}

// The two graphs list the same ridges, and one that makes a merge in either is not needed in the other. So
// the graph with more nodes goes first, with its links named by position, and spares the other most of them.
void StripWorker::contract(Strip& strip) {
  const std::size_t first = drafts_[1].graph.nodes.size() > drafts_[0].graph.nodes.size(), second = 1 - first;
  Buffer<Link>&links = drafts_[first].graph.links, &twins = drafts_[second].graph.links;
  for (std::uint32_t i = 0; i < links.size(); ++i) links[i].event.name = i;
  drafts_[first].contract(strip[first]);
  for (Merge& merge : strip[first].graph.merges) {
    Link& twin = twins[merge.link.name];
    twin.a = twin.b;
    merge.link.name = twin.event.name;
  }
  for (Link& link : strip[first].graph.links) link.event.name = twins[link.event.name].event.name;
  drafts_[second].contract(strip[second]);
}

}  // namespace rkpd::topology
