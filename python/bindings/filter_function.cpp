#include "rkpd/filter_function.hpp"
#include "arrays.hpp"
#include "density/filter.hpp"
#include "gil.hpp"
#include "module.hpp"

namespace rkpd::python {
namespace {

Array evaluate(const FilterFunction& function, const Array& query, const Execution& execution) {
  const Points points = as_points(query);
  return to_array(without_gil([&] { return function(points, execution); }));
}

Array on_grid(const FilterFunction& function, const Grid& grid, const Execution& execution) {
  return to_array(without_gil([&] { return function.on_grid(grid, execution); }),
                  Shape(grid.shape().begin(), grid.shape().end()));
}

Diagram diagram_of(const FilterFunction& function, const DiagramOptions& options,
                   const Execution& execution) {
  return without_gil([&] { return function.diagram(options, execution); });
}

Array points_of(const py::object& self) {
  const Points points = self.cast<const FilterFunction&>().points();
  return view(points[0], {static_cast<py::ssize_t>(points.size()), static_cast<py::ssize_t>(points.dim)},
              self);
}

Array weights_of(const py::object& self) {
  const auto weights = self.cast<const FilterFunction&>().weights();
  return view(weights.data(), {std::ssize(weights)}, self);
}

}  // namespace

void bind_filter_function(py::module_& module) {
  py::class_<Grid>(module, "Grid")
      .def(py::init<std::vector<double>, std::vector<double>, std::vector<std::int64_t>>(), "lower"_a,
           "step"_a, "shape"_a);
  py::class_<DiagramOptions>(module, "DiagramOptions")
      .def(py::init<std::optional<Grid>, std::optional<int>>(), "grid"_a, "max_dim"_a);
  module.def(
      "check_grid",
      [](const Array& points, const std::optional<Grid>& grid) { check_grid(as_points(points), grid); },
      "points"_a, "grid"_a);
  py::class_<FilterFunction>(module, "FilterFunction")
      .def("evaluate", &evaluate, "query"_a, "execution"_a)
      .def("on_grid", &on_grid, "grid"_a, "execution"_a)
      .def("diagram", &diagram_of, "options"_a, "execution"_a)
      .def_property_readonly("points", &points_of)
      .def_property_readonly("weights", &weights_of);
}

}  // namespace rkpd::python
