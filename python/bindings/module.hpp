#pragma once

#include <pybind11/native_enum.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

namespace rkpd::python {

namespace py = pybind11;
using namespace py::literals;

void bind_execution(py::module_& module);
void bind_diagram(py::module_& module);
void bind_filter_function(py::module_& module);
void bind_density(py::module_& module);
void bind_dtm(py::module_& module);
void bind_bandwidth(py::module_& module);
void bind_features(py::module_& module);
void bind_confidence(py::module_& module);
void bind_influence(py::module_& module);
void bind_distances(py::module_& module);
void bind_vectors(py::module_& module);

}  // namespace rkpd::python
