#include "binding.hpp"
#include "rkpd/grid.hpp"

namespace rkpd::python {
namespace {

// The library copies an Execution without the GIL, so the callback's reference count must not follow it.
Execution make_execution(int threads, py::object callback) {
  const auto report = std::make_shared<py::object>(std::move(callback));
  return {.threads = threads, .progress = [report](const Progress& progress) {
            const py::gil_scoped_acquire acquire;
            if (PyErr_CheckSignals() != 0) throw py::error_already_set();
            if (!report->is_none()) (*report)(progress.stage, progress.fraction);
          }};
}

const Section section(Section::support, [](py::module_& module) {
  py::class_<Execution>(module, "Execution").def(py::init(&make_execution), "threads"_a, "progress"_a);
  py::class_<Grid>(module, "Grid")
      .def(py::init<std::vector<double>, std::vector<double>, std::vector<std::int64_t>>(), "lower"_a,
           "step"_a, "shape"_a);
});

}  // namespace
}  // namespace rkpd::python
