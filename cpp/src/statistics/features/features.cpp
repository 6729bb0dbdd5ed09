#include "rkpd/features.hpp"

#include "statistics/features/cycle_drawing.hpp"
#include "statistics/features/filter_source.hpp"
#include "support/checks.hpp"
#include "support/parallel.hpp"

namespace rkpd {
namespace {

template <class Source>
const Source& source_of(const Diagram& diagram, std::string_view what, std::string_view makers) {
  const auto* source = dynamic_cast<const Source*>(diagram.contents().source.get());
  if (source) return *source;
  refuse("this diagram has no ", what, ", which need one straight from ", makers,
         ", not made from pairs, loaded or unpickled; compute it again from the data");
}

const FilterSource& points_source(const Diagram& diagram) {
  return source_of<FilterSource>(diagram, "input rows", "a point cloud");
}

Origin origin_of(const Diagram& diagram, std::size_t dim, std::size_t index) {
  if (index < diagram[dim].size()) return diagram.contents().bars[dim].origins[index];
  throw std::out_of_range(
      join("bar ", index, " is not in dimension ", dim, "; choose one below ", diagram[dim].size()));
}

Locations locations(const Diagram& diagram, std::size_t dim, End end, const Execution& execution) {
  const ExecutionScope scope(execution);
  const Stage stage("locating features");
  const auto& source = source_of<DiagramSource>(diagram, "locations", "a point cloud or an array");
  if (diagram[dim].empty()) return {{}, source.dim()};
  return {source.locations(dim, diagram.contents().bars[dim].origins, end), source.dim()};
}

}  // namespace

bool has_locations(const Diagram& diagram) { return diagram.contents().source != nullptr; }

Locations birth_locations(const Diagram& diagram, std::size_t dim, const Execution& execution) {
  return locations(diagram, dim, End::birth, execution);
}

Locations death_locations(const Diagram& diagram, std::size_t dim, const Execution& execution) {
  return locations(diagram, dim, End::death, execution);
}

Cycle cycle(const Diagram& diagram, std::size_t dim, std::size_t index, const Execution& execution) {
  const ExecutionScope scope(execution);
  const Stage stage("tracing a cycle");
  const auto& source = source_of<topology::LatticeSource>(
      diagram, "cycles", "a point cloud, or from an array with values on vertices and the cycles option set");
  return draw_cycle(source, dim, origin_of(diagram, dim, index));
}

std::vector<std::int64_t> members(const Diagram& diagram, std::size_t dim, std::size_t index,
                                  const Execution& execution) {
  const ExecutionScope scope(execution);
  const Stage stage("assigning points");
  const FilterSource& source = points_source(diagram);
  const Origin origin = origin_of(diagram, dim, index);
  return dim == 0 && diagram.contents().is_selection
             ? source.membership().cluster_rows(diagram.contents().bars[0].origins, index)
             : source.rows(dim, origin);
}

std::vector<std::int64_t> labels(const Diagram& diagram, std::optional<int> n_clusters,
                                 const Execution& execution) {
  const ExecutionScope scope(execution);
  const Stage stage("assigning points");
  const FilterSource& source = points_source(diagram);
  const std::span<const Origin> components = diagram.contents().bars[0].origins;
  if (!n_clusters) return source.membership().labels(components);
  require(*n_clusters >= 1, "n_clusters is ", *n_clusters, "; it must be at least 1");
  require(*n_clusters <= std::ssize(components), "n_clusters is ", *n_clusters, ", and the diagram has only ",
          components.size(), " in dimension 0; ask for fewer, or use a smaller bandwidth");
  return source.membership().labels(components.first(*n_clusters));
}

}  // namespace rkpd
