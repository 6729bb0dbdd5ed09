#include "density/sums/band.hpp"

#include <algorithm>

#include "simd/lattice.hpp"
#include "support/parallel.hpp"

namespace rkpd {
namespace {

using simd::kProductColumns;
using simd::kProductRows;

// So that the input rows of a block are still in the first cache for the next block.
constexpr std::size_t kColumnChunk = 128;
constexpr std::size_t kRowChunk = 16;
// Outputs whose coefficients are held at once, at about 200 bytes each. It is whole blocks.
constexpr std::int64_t kBandChunk = 4096;

std::size_t chunks(std::size_t size, std::size_t chunk) { return (size + chunk - 1) / chunk; }

// The band cut into small dense matrices, each giving `size` outputs.
struct Blocks {
  struct Block {
    std::size_t first, depth, offset;
  };
  std::vector<Block> blocks;
  std::vector<double> coefficients;  // For each block: input after input, `size` values each.

  Blocks(const Band& band, std::size_t size, std::int64_t input_first, std::int64_t input_count) {
    std::vector<double> rows(size * band.length);
    std::vector<std::int64_t> starts(size);
    coefficients.reserve((band.count + size) * (band.length + size));
    for (std::int64_t output = 0; output < band.count; output += size) {
      const std::size_t used = std::min<std::int64_t>(size, band.count - output);
      for (std::size_t i = 0; i < used; ++i)
        starts[i] = band.row(band.first + output + i, &rows[i * band.length]) - input_first;
      const std::int64_t begin = std::clamp<std::int64_t>(starts[0], 0, input_count);
      const std::int64_t end = std::clamp<std::int64_t>(starts[used - 1] + band.length, begin, input_count);
      const std::size_t offset = coefficients.size();
      blocks.push_back({static_cast<std::size_t>(begin), static_cast<std::size_t>(end - begin), offset});
      coefficients.resize(offset + (end - begin) * size);
      for (std::size_t i = 0; i < used; ++i) {
        for (std::int64_t k = std::max(starts[i], begin); k < std::min(starts[i] + band.length, end); ++k) {
          coefficients[offset + (k - begin) * size + i] = rows[i * band.length + (k - starts[i])];
        }
      }
    }
  }
};

void apply_along_rows(const Band& band, const NodeArray& input, NodeArray& output) {
  const std::size_t axis = input.dim - 1, from = input.pitch(), to = output.pitch(),
                    rows = input.size() / from;
  Blocks matrix(band, kProductColumns, input.first[axis], input.shape[axis]);
  const std::int64_t skipped = band.first - output.first[axis];
  // Empty blocks clear the padding.
  if (skipped + band.count == output.shape[axis]) matrix.blocks.resize((to - skipped) / kProductColumns);
  const auto multiply = simd::kernels<simd::LatticeKernels>().multiply;
  parallel_for(rows, kRowChunk * chunks(kCheapGrain, kRowChunk * kProductColumns * matrix.blocks.size()),
               [&](std::size_t begin, std::size_t end) {
                 for (std::size_t row = begin; row < end; row += kRowChunk) {
                   double* out = output.data() + row * to + skipped;
                   for (const Blocks::Block& block : matrix.blocks) {
                     multiply({std::min(kRowChunk, end - row), kProductColumns, block.depth,
                               input.data() + row * from + block.first, from, 1,
                               matrix.coefficients.data() + block.offset, kProductColumns, out, to});
                     out += kProductColumns;
                   }
                 }
               });
}

void apply_across_rows(const Band& band, std::size_t axis, const NodeArray& input, NodeArray& output) {
  const std::size_t inner = input.stride[axis], slabs = input.size() / (inner * input.shape[axis]);
  const std::size_t strips = chunks(inner, kColumnChunk), count = band.count;
  const Blocks matrix(band, kProductRows, input.first[axis], input.shape[axis]);
  const auto multiply = simd::kernels<simd::LatticeKernels>().multiply;
  const std::size_t grain = chunks(kCheapGrain, std::min(inner, kColumnChunk) * count);
  parallel_for(slabs * strips, grain, [&](std::size_t begin, std::size_t end) {
    for (std::size_t task = begin; task < end; ++task) {
      const std::size_t slab = task / strips, column = task % strips * kColumnChunk;
      const double* in = input.data() + slab * input.shape[axis] * inner + column;
      double* out =
          output.data() + (slab * output.shape[axis] + band.first - output.first[axis]) * inner + column;
      std::size_t row = 0;
      for (const Blocks::Block& block : matrix.blocks) {
        multiply({std::min(kProductRows, count - row), std::min(kColumnChunk, inner - column), block.depth,
                  matrix.coefficients.data() + block.offset, 1, kProductRows, in + block.first * inner, inner,
                  out + row * inner, inner});
        row += kProductRows;
      }
    }
  });
}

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
  return (chunks(shape[dim - 1], kProductColumns) | 1) * kProductColumns;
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

void apply_band(const Band& band, std::size_t axis, const NodeArray& input, NodeArray& output) {
  Index first = input.first, shape = input.shape;
  first[axis] = band.first;
  shape[axis] = band.count;
  output.reshape(input.dim, first, shape);
  for (std::int64_t done = 0; done < band.count; done += kBandChunk) {
    const Band part{band.first + done, std::min(kBandChunk, band.count - done), band.length,
                    std::cref(band.row)};
    axis + 1 == input.dim ? apply_along_rows(part, input, output)
                          : apply_across_rows(part, axis, input, output);
  }
}

}  // namespace rkpd
