#include "rkpd/execution.hpp"
#include "gil.hpp"
#include "module.hpp"

namespace rkpd::python {
namespace {

Execution make_execution(int threads, py::object callback) {
  // The library copies an Execution without the GIL, so the callback's reference count must not follow it.
  const auto report = std::make_shared<py::object>(std::move(callback));
  return {.threads = threads, .progress = [report](const Progress& progress) {
            with_gil([&] {
              if (PyErr_CheckSignals() != 0) throw py::error_already_set();
              if (!report->is_none()) (*report)(progress.stage, progress.fraction);
            });
          }};
}

}  // namespace

void bind_execution(py::module_& module) {
  py::class_<Execution>(module, "Execution").def(py::init(&make_execution), "threads"_a, "progress"_a);
}

}  // namespace rkpd::python
