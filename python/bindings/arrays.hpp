#pragma once

#include <pybind11/numpy.h>

#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "module.hpp"
#include "rkpd/diagram.hpp"
#include "rkpd/points.hpp"

namespace rkpd::python {

template <class T>
using ArrayOf = py::array_t<T, py::array::c_style | py::array::forcecast>;
using Array = ArrayOf<double>;
using Shape = std::vector<py::ssize_t>;

template <class T>
std::span<const T> as_span(const ArrayOf<T>& array) {
  return {array.data(), static_cast<std::size_t>(array.size())};
}

template <class T>
std::vector<T> as_vector(std::span<const T> values) {
  return {values.begin(), values.end()};
}

/// The rows of an (m, 2) array.
inline std::span<const Pair> as_pairs(const Array& array) {
  return {reinterpret_cast<const Pair*>(array.data()), static_cast<std::size_t>(array.size() / 2)};
}

inline std::vector<std::vector<Pair>> as_pair_lists(const std::vector<Array>& arrays) {
  std::vector<std::vector<Pair>> lists;
  lists.reserve(arrays.size());
  for (const Array& array : arrays) lists.push_back(as_vector(as_pairs(array)));
  return lists;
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

}  // namespace rkpd::python
