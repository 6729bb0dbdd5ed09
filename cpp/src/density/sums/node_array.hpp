#pragma once

#include <cstddef>
#include <span>

#include "support/field.hpp"
#include "support/memory.hpp"

namespace rkpd {

/// A box of numbered nodes, in C order, with its rows padded to whole vectors.
struct NodeArray {
  std::size_t dim = 0;
  Index first{};
  Index shape{1, 1, 1, 1};
  Index stride{};
  Buffer<double> storage;

  /// Leaves the values unset.
  void reshape(std::size_t new_dim, const Index& new_first, const Index& new_shape);
  std::size_t size() const { return dim == 1 ? pitch() : shape[0] * stride[0]; }
  std::size_t pitch() const;
  double* data() { return on_cache_line(storage.data()); }
  const double* data() const { return const_cast<NodeArray*>(this)->data(); }
};

/// A box of numbered nodes in memory that belongs to something else. Its last axis is contiguous.
struct NodeView {
  Index first;
  Index shape;
  Index stride;
  double* values;

  static NodeView of(NodeArray& array) { return {array.first, array.shape, array.stride, array.data()}; }
};

/// Adds `from` to `to` at the nodes that both hold.
void add_common(std::size_t dim, const NodeView& from, const NodeView& to);
/// The same for several arrays, in their order, on all threads.
void add_arrays(std::span<NodeArray> from, NodeArray& to);

}  // namespace rkpd
