#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "rkpd/execution.hpp"
#include "rkpd/points.hpp"

namespace rkpd::python {

namespace py = pybind11;
using namespace py::literals;

template <class T>
using ArrayOf = py::array_t<T, py::array::c_style | py::array::forcecast>;
using Array = ArrayOf<double>;
using Shape = std::vector<py::ssize_t>;

template <class T>
std::span<const T> as_span(const ArrayOf<T>& array) {
  return {array.data(), static_cast<std::size_t>(array.size())};
}

inline Points as_points(const Array& array) {
  return {as_span(array), static_cast<std::size_t>(array.shape(1))};
}

/// Hands the vector's memory to NumPy. One entry of the shape may be -1.
template <class T>
ArrayOf<T> to_array(std::vector<T> values, const Shape& shape = {-1}) {
  auto owned = std::make_unique<std::vector<T>>(std::move(values));
  const py::capsule owner(owned.get(), [](void* vector) { delete static_cast<std::vector<T>*>(vector); });
  const std::vector<T>& kept = *owned.release();
  return ArrayOf<T>(kept.size(), kept.data(), owner).reshape(shape);
}

/// A read-only array over memory that `owner` keeps alive.
template <class T>
ArrayOf<T> view(const T* data, const Shape& shape, py::handle owner) {
  ArrayOf<T> array(shape, data, owner);
  array.attr("setflags")("write"_a = false);
  return array;
}

template <class Work>
auto without_gil(const Work& work) {
  const py::gil_scoped_release release;
  return work();
}

/// Each binding file declares one `const Section`. Sections are bound in layer order, so that a type is
/// known before the signatures that use it.
struct Section {
  enum Layer { support, topology, filter, density, statistics };
  Section(Layer layer, void (*bind)(py::module_&)) noexcept;
};

}  // namespace rkpd::python
