#pragma once

#include "arrays.hpp"
#include "rkpd/diagram_view.hpp"

namespace rkpd::python {

/// A Diagram, or a C-ordered float64 array of shape (m, 2). The caller keeps it alive.
inline DiagramView as_view(py::handle diagram) {
  if (!py::isinstance<Array>(diagram)) return diagram.cast<const Diagram&>();
  return as_pairs(py::reinterpret_borrow<Array>(diagram));
}

inline DiagramViews as_views(const std::vector<py::object>& diagrams) {
  DiagramViews views;
  for (const py::object& diagram : diagrams) views.push_back(as_view(diagram));
  return views;
}

}  // namespace rkpd::python
