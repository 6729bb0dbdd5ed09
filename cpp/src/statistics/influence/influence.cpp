#include "rkpd/influence.hpp"

#include <algorithm>
#include <cmath>

#include "rkpd/features.hpp"
#include "statistics/influence/filter_influence.hpp"
#include "support/checks.hpp"
#include "support/parallel.hpp"

namespace rkpd {
namespace {

const DtmFilter& as_dtm(const Filter& filter) { return dynamic_cast<const DtmFilter&>(filter); }

void check_contaminants(const Filter& filter, Points points, std::string_view name) {
  require(points.dim == filter.points().dim, name, " has ", points.dim,
          " coordinates and the fitted points have ", filter.points().dim, "; give one for each column");
  check_points(points, name);
}

BarEnds bar_ends(const Filter& filter, const Diagram& diagram) {
  BarEnds ends;
  const auto add = [&](const std::vector<double>& levels, const Locations& locations) {
    const Points nodes{locations.coordinates, locations.dim};
    for (std::size_t i = 0; i < levels.size(); ++i) {
      if (filter.density() && levels[i] == filter.level(0)) {
        ends.in_empty_space = true;
      } else if (std::isfinite(levels[i])) {
        ends.coordinates.insert(ends.coordinates.end(), nodes[i], nodes[i] + nodes.dim);
      }
    }
  };
  for (std::size_t dim = 0; dim < diagram.dims(); ++dim) {
    add(diagram.births(dim), birth_locations(diagram, dim));
    add(diagram.deaths(dim), death_locations(diagram, dim));
  }
  return ends;
}

std::vector<double> nodes_of(const Grid& grid) {
  require_memory(static_cast<double>(grid.size()) * (80.0 + 32.0 * static_cast<double>(grid.dim())),
                 "the region", "use a larger step");
  std::vector<double> nodes(grid.size() * grid.dim());
  parallel_for(grid.size(), kCheapGrain, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      for (std::size_t axis = grid.dim(), rest = i; axis-- > 0; rest /= grid.shape()[axis])
        nodes[i * grid.dim() + axis] =
            grid.lower()[axis] + static_cast<double>(rest % grid.shape()[axis]) * grid.step()[axis];
    }
  });
  return nodes;
}

}  // namespace

std::vector<double> influence(const FilterFunction& function, std::span<const double> point, Points query,
                              const Execution& execution) {
  const ExecutionScope scope(execution);
  const Filter& filter = *function.filter();
  const Points contaminant{point, point.size()};
  check_contaminants(filter, contaminant, "point");
  check_query(filter, query);
  if (query.size() == 0) return {};
  return filter.density() ? kernel_influence(filter, contaminant, query)
                          : dtm_influence(as_dtm(filter), contaminant, query);
}

std::vector<double> persistence_influence(const FilterFunction& function, Points points,
                                          const DiagramOptions& options, const Execution& execution) {
  const ExecutionScope scope(execution);
  const Filter& filter = *function.filter();
  check_contaminants(filter, points, "points");
  const BarEnds ends = bar_ends(filter, function.diagram(options));
  if (points.size() == 0) return {};
  return filter.density() ? kernel_persistence_influence(filter, points, ends, options.grid)
                          : dtm_persistence_influence(as_dtm(filter), points, ends);
}

GrossInfluence gross_influence(const FilterFunction& function, const Grid& region,
                               const DiagramOptions& options, const Execution& execution) {
  const ExecutionScope scope(execution);
  check_grid(function.points(), region);
  const std::vector<double> coordinates = nodes_of(region);
  const Points nodes{coordinates, region.dim()};
  const std::vector<double> values = persistence_influence(function, nodes, options);
  const std::size_t worst = std::max_element(values.begin(), values.end()) - values.begin();
  return {values[worst], {nodes[worst], nodes[worst] + nodes.dim}};
}

std::vector<double> influence_bound(const FilterFunction& function, Points points,
                                    const Execution& execution) {
  const ExecutionScope scope(execution);
  const Filter& filter = *function.filter();
  require(filter.density() != nullptr,
          "the bound is for kernel densities, not the DTM; use the exact persistence influence");
  check_contaminants(filter, points, "points");
  return kernel_influence_bound(filter, points);
}

}  // namespace rkpd
