#include "binding.hpp"
#include "rkpd/cubical.hpp"
#include "rkpd/diagram.hpp"

namespace rkpd::python {
namespace {

Diagram make_diagram(const std::vector<Array>& arrays, bool superlevel) {
  std::vector<std::vector<Pair>> pairs;
  for (const Array& array : arrays) {
    const auto* first = reinterpret_cast<const Pair*>(array.data());
    pairs.emplace_back(first, first + array.size() / 2);
  }
  return {pairs, superlevel};
}

Array pairs_of(const py::object& self, std::size_t dim) {
  const auto pairs = self.cast<const Diagram&>()[dim];
  return view(reinterpret_cast<const double*>(pairs.data()), {std::ssize(pairs), 2}, self);
}

Diagram array_diagram(const Array& values, bool superlevel, bool top_cells, std::optional<int> max_dim,
                      bool cycles, const Execution& execution) {
  const std::vector<std::int64_t> shape(values.shape(), values.shape() + values.ndim());
  const CubicalOptions options{superlevel, top_cells ? Cells::top : Cells::vertices, max_dim, cycles};
  return without_gil([&] { return cubical_diagram(as_span(values), shape, options, execution); });
}

const Section section(Section::topology, [](py::module_& module) {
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
  module.def("cubical_diagram", &array_diagram, "values"_a, "superlevel"_a, "top_cells"_a, "max_dim"_a,
             "cycles"_a, "execution"_a);
});

}  // namespace
}  // namespace rkpd::python
