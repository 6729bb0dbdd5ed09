#include "density/sums/banded_map.hpp"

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

  Blocks(const BandedMap& band, std::size_t size, std::int64_t input_first, std::int64_t input_count) {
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

void apply_along_rows(const BandedMap& band, const NodeArray& input, NodeArray& output) {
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

void apply_across_rows(const BandedMap& band, std::size_t axis, const NodeArray& input, NodeArray& output) {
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

}  // namespace

void apply_band(const BandedMap& band, std::size_t axis, const NodeArray& input, NodeArray& output) {
  Index first = input.first, shape = input.shape;
  first[axis] = band.first;
  shape[axis] = band.count;
  output.reshape(input.dim, first, shape);
  for (std::int64_t done = 0; done < band.count; done += kBandChunk) {
    const BandedMap part{band.first + done, std::min(kBandChunk, band.count - done), band.length,
                         std::cref(band.row)};
    axis + 1 == input.dim ? apply_along_rows(part, input, output)
                          : apply_across_rows(part, axis, input, output);
  }
}

}  // namespace rkpd
