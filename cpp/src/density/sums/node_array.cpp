#include "density/sums/node_array.hpp"

#include <algorithm>
#include <functional>

#include "simd/lattice.hpp"
#include "support/parallel.hpp"

namespace rkpd {
namespace {

using simd::kProductColumns;

void add_rows(std::size_t axes, const std::int64_t* shape, const double* from,
              const std::int64_t* from_stride, double* to, const std::int64_t* to_stride) {
  if (axes == 1) {
    std::transform(from, from + *shape, to, to, std::plus<>());
    return;
  }
  for (std::int64_t i = 0; i < *shape; ++i) {
    add_rows(axes - 1, shape + 1, from + i * *from_stride, from_stride + 1, to + i * *to_stride,
             to_stride + 1);
  }
}

}  // namespace

void NodeArray::reshape(std::size_t new_dim, const Index& new_first, const Index& new_shape) {
  dim = new_dim;
  first = new_first;
  shape = new_shape;
  stride[dim - 1] = 1;
  for (std::size_t axis = dim - 1; axis-- > 0;)
    stride[axis] = axis + 2 == dim ? pitch() : stride[axis + 1] * shape[axis + 1];
  // One line for alignment, and one that spreading may run into.
  const std::size_t needed = size() + 2 * kCacheLine / sizeof(double);
  if (storage.size() >= needed) return;
  storage = Buffer<double>();
  require_grid_memory(needed);
  storage.resize(needed);
}

// An odd number of cache lines, so that the rows of a window fall in different cache sets.
std::size_t NodeArray::pitch() const {
  return ((shape[dim - 1] + kProductColumns - 1) / kProductColumns | 1) * kProductColumns;
}

void add_common(std::size_t dim, const NodeView& from, const NodeView& to) {
  Index shape{};
  std::int64_t from_offset = 0, to_offset = 0;
  for (std::size_t axis = 0; axis < dim; ++axis) {
    const std::int64_t begin = std::max(from.first[axis], to.first[axis]);
    shape[axis] = std::min(from.first[axis] + from.shape[axis], to.first[axis] + to.shape[axis]) - begin;
    if (shape[axis] <= 0) return;
    from_offset += (begin - from.first[axis]) * from.stride[axis];
    to_offset += (begin - to.first[axis]) * to.stride[axis];
  }
  add_rows(dim, shape.data(), from.values + from_offset, from.stride.data(), to.values + to_offset,
           to.stride.data());
}

void add_arrays(std::span<NodeArray> from, NodeArray& to) {
  parallel_for(to.shape[0], 1 + kCheapGrain / to.stride[0], [&](std::size_t begin, std::size_t end) {
    NodeView slab = NodeView::of(to);
    slab.first[0] += begin;
    slab.shape[0] = end - begin;
    slab.values += begin * slab.stride[0];
    for (NodeArray& array : from) add_common(to.dim, NodeView::of(array), slab);
  });
}

}  // namespace rkpd
