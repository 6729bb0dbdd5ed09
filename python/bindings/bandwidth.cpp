#include "rkpd/bandwidth.hpp"

#include "arrays.hpp"
#include "gil.hpp"
#include "module.hpp"

namespace rkpd::python {
namespace {

double bandwidth(const Array& array, int k, const Execution& execution) {
  const Points points = as_points(array);
  return without_gil([&] { return knn_bandwidth(points, k, execution); });
}

}  // namespace

void bind_bandwidth(py::module_& module) {
  module.def("knn_bandwidth", &bandwidth, "points"_a, "k"_a, "execution"_a);
}

}  // namespace rkpd::python
