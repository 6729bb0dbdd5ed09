#include "rkpd/distances.hpp"

#include "diagram_view.hpp"
#include "gil.hpp"
#include "module.hpp"

namespace rkpd::python {
namespace {

double distance(const py::object& a, const py::object& b, const DistanceOptions& options,
                const Execution& execution) {
  const DiagramView first = as_view(a), second = as_view(b);
  return without_gil([&] { return wasserstein(first, second, options, execution); });
}

auto matching(const py::object& a, const py::object& b, const DistanceOptions& options,
              const Execution& execution) {
  const DiagramView first = as_view(a), second = as_view(b);
  const Matching found = without_gil([&] { return optimal_matching(first, second, options, execution); });
  std::vector<std::int64_t> dims, rows;
  std::vector<double> lengths;
  for (const Match& match : found.matches) {
    dims.push_back(match.dim);
    rows.insert(rows.end(), {match.a, match.b});
    lengths.push_back(match.length);
  }
  return std::tuple(found.distance, to_array(std::move(dims)), to_array(std::move(rows), {-1, 2}),
                    to_array(std::move(lengths)));
}

Array matrix(const std::vector<py::object>& diagrams, const std::optional<std::vector<py::object>>& others,
             const DistanceOptions& options, const Execution& execution) {
  const DiagramViews rows = as_views(diagrams), columns = others ? as_views(*others) : rows;
  return to_array(without_gil([&] {
                    return others ? distance_matrix(rows, columns, options, execution)
                                  : distance_matrix(rows, options, execution);
                  }),
                  {std::ssize(rows), std::ssize(columns)});
}

double total(const py::object& diagram, Dimension dim, double p) {
  return total_persistence(as_view(diagram), dim, p);
}

}  // namespace

void bind_distances(py::module_& module) {
  py::class_<DistanceOptions>(module, "DistanceOptions")
      .def(py::init<Dimension, double, double>(), "dim"_a, "p"_a, "tol"_a);
  module.def("wasserstein", &distance, "a"_a, "b"_a, "options"_a, "execution"_a);
  module.def("optimal_matching", &matching, "a"_a, "b"_a, "options"_a, "execution"_a);
  module.def("distance_matrix", &matrix, "diagrams"_a, "others"_a, "options"_a, "execution"_a);
  module.def("total_persistence", &total, "diagram"_a, "dim"_a, "p"_a);
  module.def("normalize", &normalize, "diagram"_a, "dim"_a);
}

}  // namespace rkpd::python
