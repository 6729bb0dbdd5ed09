#include "binding.hpp"
#include "rkpd/filter_function.hpp"

namespace rkpd::python {
namespace {

Diagram filter_diagram(const FilterFunction& function, const std::optional<Grid>& grid,
                       std::optional<int> max_dim, const Execution& execution) {
  return without_gil([&] { return function.diagram({grid, max_dim}, execution); });
}

const Section section(Section::statistics, [](py::module_& module) {
  module.def("filter_diagram", &filter_diagram, "function"_a, "grid"_a, "max_dim"_a, "execution"_a);
});

}  // namespace
}  // namespace rkpd::python
