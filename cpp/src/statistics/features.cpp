#include "rkpd/features.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "statistics/features_source.hpp"
#include "support/checks.hpp"
#include "support/parallel.hpp"
#include "topology/loops.hpp"

namespace rkpd {
namespace {

using namespace topology;

// An origin is a row of the saved locations.
class SavedSource : public DiagramSource {
 public:
  explicit SavedSource(SavedLocations saved) : saved_(std::move(saved)) {}

  std::size_t dim() const override { return saved_.dim; }

  std::vector<double> locations(std::size_t k, std::span<const Origin> origins, End end) const override {
    const Points saved{(end == End::birth ? saved_.births : saved_.deaths)[k], dim()};
    std::vector<double> rows;
    for (const Origin origin : origins) rows.insert(rows.end(), saved[origin.birth], saved[origin.birth + 1]);
    return rows;
  }

 private:
  SavedLocations saved_;
};

template <class Source>
const Source& source_of(const Diagram& diagram, std::string_view what, std::string_view makers) {
  const auto* source = dynamic_cast<const Source*>(diagram.contents().source.get());
  if (source) return *source;
  throw std::invalid_argument(
      join("this diagram has no ", what, ", which need one straight from ", makers,
           ", not made from pairs, loaded or unpickled; compute it again from the data"));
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

// The corner that a cell's n-th vertex has. A Gray code takes the corners of a square in cyclic order.
Axes nth_corner(Axes axes, unsigned n) {
  Axes corner = 0;
  for (unsigned code = n ^ n >> 1; axes != 0; axes &= axes - 1, code >>= 1)
    corner |= (code & 1) << std::countr_zero(axes);
  return corner;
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
  const auto& source = source_of<LatticeSource>(
      diagram, "cycles", "a point cloud, or from an array with values on vertices and the cycles option set");
  const Lattice& lattice = source.terrain().gradient.lattice();
  const std::vector<Cell> cells = source.cycle(dim, origin_of(diagram, dim, index));
  Cycle result;
  std::vector<Cell> nodes;
  if (dim == 1) {
    nodes = loop_nodes(lattice, cells);
    if (dynamic_cast<const FilterSource*>(&source)) nodes = cut_corners(source.terrain().filtration, nodes);
    const std::int64_t count = std::ssize(nodes) - 1;
    for (std::int64_t i = 0; i < count; ++i) result.faces.insert(result.faces.end(), {i, (i + 1) % count});
  } else {
    std::unordered_map<Cell, std::int64_t> numbers;
    for (const Cell cell : cells) {
      if (result.faces.size() % kCheapGrain == 0) checkpoint();
      for (unsigned n = 0; n < 1U << dim; ++n) {
        const auto [entry, is_new] =
            numbers.emplace(lattice.vertex(cell, nth_corner(lattice.axes(cell), n)), nodes.size());
        if (is_new) nodes.push_back(entry->first);
        result.faces.push_back(entry->second);
      }
    }
  }
  result.vertices = {std::vector<double>(nodes.size() * source.dim()), source.dim()};
  for (std::size_t i = 0; i < nodes.size(); ++i)
    source.place(nodes[i], &result.vertices.coordinates[i * source.dim()]);
  return result;
}

std::vector<std::int64_t> members(const Diagram& diagram, std::size_t dim, std::size_t index,
                                  const Execution& execution) {
  const ExecutionScope scope(execution);
  const Stage stage("assigning points");
  const FilterSource& source = points_source(diagram);
  const Origin origin = origin_of(diagram, dim, index);
  return dim == 0 && diagram.contents().is_selection
             ? source.cluster_rows(diagram.contents().bars[0].origins, index)
             : source.rows(dim, origin);
}

std::vector<std::int64_t> labels(const Diagram& diagram, std::optional<int> n_clusters,
                                 const Execution& execution) {
  const ExecutionScope scope(execution);
  const Stage stage("assigning points");
  const FilterSource& source = points_source(diagram);
  const std::span<const Origin> components = diagram.contents().bars[0].origins;
  if (!n_clusters) return source.labels(components);
  require(*n_clusters >= 1, "n_clusters is ", *n_clusters, "; it must be at least 1");
  require(*n_clusters <= std::ssize(components), "n_clusters is ", *n_clusters, ", and the diagram has only ",
          components.size(), " in dimension 0; ask for fewer, or use a smaller bandwidth");
  return source.labels(components.first(*n_clusters));
}

Diagram with_locations(const Diagram& diagram, SavedLocations saved) {
  require(saved.births.size() == diagram.dims() && saved.deaths.size() == diagram.dims(),
          "the locations have ", saved.births.size(), " and ", saved.deaths.size(),
          " dimensions; the diagram has ", diagram.dims());
  std::vector<Bars> bars(diagram.dims());
  for (std::size_t dim = 0; dim < diagram.dims(); ++dim) {
    for (const std::vector<double>* rows : {&saved.births[dim], &saved.deaths[dim]}) {
      require(saved.dim > 0 && rows->size() % saved.dim == 0 &&
                  rows->size() / saved.dim == diagram[dim].size() &&
                  std::all_of(rows->begin(), rows->end(), [](double x) { return std::isfinite(x); }),
              "the locations of dimension ", dim, " must be ", diagram[dim].size(), " finite rows of ",
              saved.dim);
    }
    bars[dim].pairs.assign(diagram[dim].begin(), diagram[dim].end());
    for (Id row = 0; row < diagram[dim].size(); ++row) bars[dim].origins.push_back({row, row});
  }
  return make_diagram(
      {std::move(bars), diagram.superlevel(), std::make_shared<SavedSource>(std::move(saved))});
}

}  // namespace rkpd
