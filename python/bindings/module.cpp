#include <map>

#include "binding.hpp"

namespace rkpd::python {
namespace {

std::multimap<Section::Layer, void (*)(py::module_&)>& sections() {
  static std::multimap<Section::Layer, void (*)(py::module_&)> all;
  return all;
}

}  // namespace

Section::Section(Layer layer, void (*bind)(py::module_&)) noexcept { sections().emplace(layer, bind); }

}  // namespace rkpd::python

PYBIND11_MODULE(_core, module) {
  for (const auto& [layer, bind] : rkpd::python::sections()) bind(module);
}
