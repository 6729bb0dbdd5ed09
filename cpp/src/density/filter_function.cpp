#include "rkpd/filter_function.hpp"

#include "density/filter.hpp"
#include "support/checks.hpp"
#include "support/parallel.hpp"

namespace rkpd {

std::vector<double> FilterFunction::operator()(Points query, const Execution& execution) const {
  const ExecutionScope scope(execution);
  check_query(*filter_, query);
  const Stage stage("evaluating");
  std::vector<double> values = large_vector<double>(query.size());
  if (!values.empty()) filter_->evaluate(query, values);
  return values;
}

std::vector<double> FilterFunction::on_grid(const Grid& grid, const Execution& execution) const {
  const ExecutionScope scope(execution);
  check_grid(*filter_, grid);
  require_grid_memory(grid.size());
  const Stage stage("evaluating the grid");
  std::vector<double> values = large_vector<double>(grid.size());
  filter_->evaluate(grid, values);
  return values;
}

Points FilterFunction::points() const { return filter_->points(); }
std::span<const double> FilterFunction::weights() const { return filter_->weights(); }

void check_query(const Filter& filter, Points query) {
  const std::size_t dim = filter.points().dim;
  require(query.dim == dim, "the query points have ", query.dim, " columns and the fitted points have ", dim,
          "; give one row of ", dim, " for each query");
  check_points(query, "query");
}

void check_grid(Points points, const std::optional<Grid>& grid) {
  const std::size_t dim = points.dim;
  require(dim <= kMaxGridDim, "points has shape (", points.size(), ", ", dim,
          "), and grids and diagrams need 1 to ", kMaxGridDim,
          " columns; choose or project the columns, or transpose if each column is a point");
  if (!grid) return;
  require(grid->dim() == dim, "the grid has ", grid->dim(), " axes and the points have ", dim,
          " columns; give one axis for each column");
}

}  // namespace rkpd
