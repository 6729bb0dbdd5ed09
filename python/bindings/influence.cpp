#include "rkpd/influence.hpp"

#include "arrays.hpp"
#include "gil.hpp"
#include "module.hpp"

namespace rkpd::python {
namespace {

Array influence_of(const FilterFunction& function, const Array& point, const Array& query,
                   const Execution& execution) {
  const std::span<const double> coordinates = as_span(point);
  const Points places = as_points(query);
  return to_array(without_gil([&] { return influence(function, coordinates, places, execution); }));
}

Array persistence_influence_of(const FilterFunction& function, const Array& array,
                               const DiagramOptions& options, const Execution& execution) {
  const Points points = as_points(array);
  return to_array(without_gil([&] { return persistence_influence(function, points, options, execution); }));
}

std::pair<double, Array> gross_influence_of(const FilterFunction& function, const Grid& region,
                                            const DiagramOptions& options, const Execution& execution) {
  GrossInfluence gross = without_gil([&] { return gross_influence(function, region, options, execution); });
  return {gross.value, to_array(std::move(gross.point))};
}

Array influence_bound_of(const FilterFunction& function, const Array& array, const Execution& execution) {
  const Points points = as_points(array);
  return to_array(without_gil([&] { return influence_bound(function, points, execution); }));
}

}  // namespace

void bind_influence(py::module_& module) {
  module.def("influence", &influence_of, "function"_a, "point"_a, "query"_a, "execution"_a);
  module.def("persistence_influence", &persistence_influence_of, "function"_a, "points"_a, "options"_a,
             "execution"_a);
  module.def("gross_influence", &gross_influence_of, "function"_a, "region"_a, "options"_a, "execution"_a);
  module.def("influence_bound", &influence_bound_of, "function"_a, "points"_a, "execution"_a);
}

}  // namespace rkpd::python
