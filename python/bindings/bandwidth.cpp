#include "rkpd/bandwidth.hpp"

#include "binding.hpp"

namespace rkpd::python {
namespace {

double bandwidth(const Array& array, int k, const Execution& execution) {
  const Points points = as_points(array);
  return without_gil([&] { return knn_bandwidth(points, k, execution); });
}

const Section section(Section::density, [](py::module_& module) {
  module.def("knn_bandwidth", &bandwidth, "points"_a, "k"_a, "execution"_a);
});

}  // namespace
}  // namespace rkpd::python
