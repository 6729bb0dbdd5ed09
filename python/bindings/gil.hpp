#pragma once

#include <Python.h>
#include <unistd.h>

namespace rkpd::python {

/// Before 3.14, Python ends a daemon thread that asks for the GIL during shutdown by unwinding its stack.
/// Under pybind11's guards that aborts the process. Here the thread waits for the exit, as it does from 3.14
/// on.
inline void take_gil(PyThreadState* thread) {
  try {
    PyEval_RestoreThread(thread);
  } catch (...) {
    while (true) pause();
  }
}

template <class Work>
auto without_gil(const Work& work) {
  const struct Release {
    PyThreadState* thread = PyEval_SaveThread();
    ~Release() { take_gil(thread); }
  } release;
  return work();
}

/// For the thread that called `without_gil`, from within its work.
template <class Work>
void with_gil(const Work& work) {
  take_gil(PyGILState_GetThisThreadState());
  const struct Hold {
    ~Hold() { PyEval_SaveThread(); }
  } hold;
  work();
}

}  // namespace rkpd::python
