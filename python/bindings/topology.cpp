#include "binding.hpp"
#include "rkpd/diagram.hpp"

namespace rkpd::python {
namespace {

Diagram make_diagram(const std::vector<Array>& arrays, bool superlevel) {
  std::vector<std::vector<Pair>> pairs;
  for (const Array& array : arrays) {
    const auto* first = reinterpret_cast<const Pair*>(array.data());
    pairs.emplace_back(first, first + array.size() / 2);
  }
  return {std::move(pairs), superlevel};
}

Array pairs_of(const py::object& self, std::size_t dim) {
  const auto pairs = self.cast<const Diagram&>()[dim];
  return view(reinterpret_cast<const double*>(pairs.data()), {std::ssize(pairs), 2}, self);
}

const Section section(Section::topology, [](py::module_& module) {
  py::class_<Diagram>(module, "Diagram")
      .def(py::init(&make_diagram), "pairs"_a, "superlevel"_a)
      .def("pairs", &pairs_of, "dim"_a)
      .def_property_readonly("dims", &Diagram::dims)
      .def_property_readonly("superlevel", &Diagram::superlevel);
});

}  // namespace
}  // namespace rkpd::python
