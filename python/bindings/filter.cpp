#include "binding.hpp"
#include "rkpd/filter_function.hpp"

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

Array points_of(const py::object& self) {
  const Points points = self.cast<const FilterFunction&>().points();
  return view(points[0], {static_cast<py::ssize_t>(points.size()), static_cast<py::ssize_t>(points.dim)},
              self);
}

Array weights_of(const py::object& self) {
  const auto weights = self.cast<const FilterFunction&>().weights();
  return view(weights.data(), {std::ssize(weights)}, self);
}

const Section section(Section::filter, [](py::module_& module) {
  module.def(
      "check_grid",
      [](const Array& points, const std::optional<Grid>& grid) { check_grid(as_points(points), grid); },
      "points"_a, "grid"_a);
  py::class_<FilterFunction>(module, "FilterFunction")
      .def("evaluate", &evaluate, "query"_a, "execution"_a)
      .def("on_grid", &on_grid, "grid"_a, "execution"_a)
      .def_property_readonly("points", &points_of)
      .def_property_readonly("weights", &weights_of);
});

}  // namespace
}  // namespace rkpd::python
