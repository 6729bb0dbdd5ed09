#include "rkpd/diagram.hpp"
#include "arrays.hpp"
#include "gil.hpp"
#include "module.hpp"
#include "rkpd/cubical.hpp"

namespace rkpd::python {
namespace {

Diagram make_diagram(const std::vector<Array>& arrays, bool superlevel) {
  return {as_pair_lists(arrays), superlevel};
}

Array pairs_of(const py::object& self, std::size_t dim) {
  const auto pairs = self.cast<const Diagram&>()[dim];
  return view(reinterpret_cast<const double*>(pairs.data()), {std::ssize(pairs), 2}, self);
}

Diagram array_diagram(const Array& values, bool superlevel, Cells cells, std::optional<int> max_dim,
                      bool cycles, const Execution& execution) {
  const std::vector<std::int64_t> shape(values.shape(), values.shape() + values.ndim());
  const CubicalOptions options{superlevel, cells, max_dim, cycles};
  return without_gil([&] { return cubical_diagram(as_span(values), shape, options, execution); });
}

}  // namespace

void bind_diagram(py::module_& module) {
  py::native_enum<Cells>(module, "Cells", "enum.Enum")
      .value("vertices", Cells::vertices)
      .value("top", Cells::top)
      .finalize();
  py::class_<Diagram>(module, "Diagram")
      .def(py::init(&make_diagram), "pairs"_a, "superlevel"_a)
      .def("pairs", &pairs_of, "dim"_a)
      .def(
          "births", [](const Diagram& self, std::size_t dim) { return to_array(self.births(dim)); }, "dim"_a)
      .def(
          "deaths", [](const Diagram& self, std::size_t dim) { return to_array(self.deaths(dim)); }, "dim"_a)
      .def("equals", &Diagram::operator==, "other"_a)
      .def_property_readonly("dims", &Diagram::dims)
      .def_property_readonly("superlevel", &Diagram::superlevel);
  module.def("cubical_diagram", &array_diagram, "values"_a, "superlevel"_a, "cells"_a, "max_dim"_a,
             "cycles"_a, "execution"_a);
}

}  // namespace rkpd::python
