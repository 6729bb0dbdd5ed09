#include "module.hpp"

PYBIND11_MODULE(_core, module) {
  using namespace rkpd::python;
  module.attr("version") = RKPD_VERSION;
  // A type comes before the signatures that use it.
  bind_execution(module);
  bind_diagram(module);
  bind_filter_function(module);
  bind_density(module);
  bind_dtm(module);
  bind_bandwidth(module);
  bind_features(module);
  bind_confidence(module);
  bind_influence(module);
  bind_distances(module);
  bind_vectors(module);
}
