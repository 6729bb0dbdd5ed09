#include "rkpd/dtm.hpp"

#include "arrays.hpp"
#include "gil.hpp"
#include "module.hpp"

namespace rkpd::python {
namespace {

Dtm fit_dtm(const Array& array, std::optional<double> mass, const Array& sample_weight,
            const Execution& execution) {
  const Points points = as_points(array);
  const DtmOptions options{.mass = mass, .sample_weight = as_span(sample_weight)};
  return without_gil([&] { return dtm(points, options, execution); });
}

}  // namespace

void bind_dtm(py::module_& module) {
  py::class_<Dtm, FilterFunction>(module, "Dtm").def_property_readonly("mass", &Dtm::mass);
  module.def("dtm", &fit_dtm, "points"_a, "mass"_a, "sample_weight"_a, "execution"_a);
}

}  // namespace rkpd::python
