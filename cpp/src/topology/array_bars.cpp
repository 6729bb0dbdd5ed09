#include "topology/array_bars.hpp"

#include <algorithm>

#include "support/arrays.hpp"
#include "topology/persistence.hpp"
#include "topology/plane.hpp"

namespace rkpd::topology {
namespace {

// A row has a fixed cost, which on shorter ones is more than that of copying the array.
constexpr std::int64_t kMinPlaneWidth = 12;

// Turns origins from critical cells into positions in the array.
void locate_in_array(Persistence& persistence, const ArrayView& array, std::int64_t frame) {
  const Lattice& lattice = *persistence.lattice;
  const Index strides = strides_of(array.shape);
  const auto position = [&](CriticalCell critical) -> Id {
    Index index = lattice.index(lattice.vertex(critical.cell, critical.corner));
    for (std::size_t axis = 0; axis < array.dim; ++axis) {
      index[axis] -= frame;
      if (index[axis] < 0 || index[axis] >= array.shape[axis]) return kNoCell;
    }
    return dot(index, strides);
  };
  for (std::size_t k = 0; k < persistence.bars.size(); ++k) {
    Buffer<Origin>& origins = persistence.bars[k].origins;
    parallel_for(origins.size(), kCheapGrain / 16, [&](std::size_t begin, std::size_t end) {
      for (Origin& origin : std::span(origins).subspan(begin, end - begin)) {
        const Id birth = position(persistence.cells[k][origin.birth]);
        const Id death = origin.death == kNoCell ? birth : position(persistence.cells[k + 1][origin.death]);
        // A framed array is a dual, whose bars run the other way. One that is born on the frame never dies.
        origin = frame == 0 ? Origin{birth, death} : Origin{death, birth == kNoCell ? death : birth};
      }
    });
  }
}

// Values on top cells are dual to values on vertices, filtered the other way from a frame around the array
// (Bleile, Garin, Heiss, Maggs and Robins, 2022). Dimension k becomes d - 1 - k, less the frame's own bar.
std::vector<Bars> top_cell_bars(const ArrayView& array, double sign) {
  Persistence dual(Filtration(array, -sign, true), array.dim - 1, {.sign = -sign}, Ties::from_middle);
  Bars& components = dual.bars[0];
  const auto frame = std::ranges::find(components.origins, kNoCell, &Origin::death);
  components.pairs.erase(components.pairs.begin() + (frame - components.origins.begin()));
  components.origins.erase(frame);
  locate_in_array(dual, array, 1);
  std::reverse(dual.bars.begin(), dual.bars.end());
  return std::move(dual.bars);
}

std::vector<Bars> transposed_bars(const ArrayView& array, const CubicalOptions& options,
                                  std::size_t max_dim) {
  const Id rows = array.shape[0], width = array.shape[1];
  require_memory(8.0 * rows * width, "persistence on this array", "crop or downsample it");
  Buffer<double> columns(volume(array.shape));
  for_each_index(rows, [&](std::size_t row) {
    for (std::size_t x = 0; x < width; ++x) columns[x * rows + row] = array.values[row * width + x];
  });
  std::vector<Bars> bars = array_bars({columns.data(), 2, {width, rows, 1, 1}}, options, max_dim);
  const auto restored = [&](Id position) { return position % rows * width + position / rows; };
  for (Bars& part : bars) {
    for_each_index(part.origins.size(), [&](std::size_t i) {
      part.origins[i] = {restored(part.origins[i].birth), restored(part.origins[i].death)};
    });
  }
  return bars;
}

std::vector<Bars> vertex_bars(const ArrayView& array, double sign, std::size_t max_dim) {
  Persistence persistence(Filtration(array, sign, false), max_dim, {.sign = sign}, Ties::from_middle);
  locate_in_array(persistence, array, 0);
  return std::move(persistence.bars);
}

}  // namespace

std::vector<Bars> array_bars(const ArrayView& array, const CubicalOptions& options, std::size_t max_dim) {
  if (array.dim == 2 && array.shape[1] < kMinPlaneWidth && array.shape[0] >= kMinPlaneWidth)
    return transposed_bars(array, options, max_dim);
  const double sign = options.superlevel ? -1 : 1;
  std::vector<Bars> bars = is_plane(array) ? plane_bars(array, options.superlevel, options.cells, max_dim > 0)
                           : options.cells == Cells::top ? top_cell_bars(array, sign)
                                                         : vertex_bars(array, sign, max_dim);
  bars.resize(max_dim + 1);
  return bars;
}

}  // namespace rkpd::topology
