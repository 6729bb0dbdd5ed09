#include "rkpd/cubical.hpp"

#include <algorithm>
#include <cmath>

#include "support/arrays.hpp"
#include "support/checks.hpp"
#include "support/parallel.hpp"
#include "topology/plane.hpp"
#include "topology/source.hpp"

namespace rkpd {
namespace {

using namespace topology;

std::string tuple_text(std::span<const std::int64_t> numbers) {
  std::string text;
  for (const std::int64_t number : numbers) text += join(text.empty() ? "" : ", ", number);
  return join("(", text, numbers.size() == 1 ? ",)" : ")");
}

void check_shape(std::size_t size, const std::vector<std::int64_t>& shape) {
  const auto refuse = [&](const auto&... reason) {
    require(false, "values has shape ", tuple_text(shape), reason...);
  };
  if (shape.empty() || shape.size() > kMaxGridDim) refuse("; it must have 1 to ", kMaxGridDim, " axes");
  double nodes = 1;
  for (const std::int64_t length : shape) {
    if (length < 1) refuse("; every axis needs at least one value");
    nodes *= length;
  }
  if (nodes > kMaxNodes) refuse(", past the limit of ", kMaxNodes, " values; crop or downsample it");
  if (nodes != size) refuse(" but holds ", size, " values; give one for each node");
}

Index index_at(std::int64_t position, const std::vector<std::int64_t>& shape) {
  Index index{};
  for (std::size_t axis = shape.size(); axis-- > 0; position /= shape[axis])
    index[axis] = position % shape[axis];
  return index;
}

[[noreturn]] void refuse_nan(std::span<const double> values, const std::vector<std::int64_t>& shape) {
  const auto first = std::ranges::find_if(values, [](double value) { return std::isnan(value); });
  const Index index = index_at(first - values.begin(), shape);
  throw std::invalid_argument(join("values has a NaN at index ", tuple_text({index.data(), shape.size()}),
                                   "; fill it, for instance with an infinity"));
}

// Axes of length 1 change no homology.
ArrayView squeezed(std::span<const double> values, const std::vector<std::int64_t>& shape) {
  ArrayView array{values.data(), 0, {1, 1, 1, 1}};
  for (const std::int64_t length : shape) {
    if (length > 1) array.shape[array.dim++] = length;
  }
  array.dim = std::max<std::size_t>(array.dim, 1);
  return array;
}

// Turns origins from critical cells into positions in the array. A bar that never dies gets its birth twice.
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
// (Bleile, Garin, Heiss, Maggs and Robins, 2022). Dimension k becomes d - 1 - k, and the frame's own bar
// goes.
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

double sign_of(const CubicalOptions& options) { return options.superlevel ? -1 : 1; }

// The bars up to `max_dim` at least, or to the highest dimension. Origins are positions in the array.
std::vector<Bars> array_bars(const ArrayView& array, const CubicalOptions& options, std::size_t max_dim) {
  if (is_plane(array)) return plane_bars(array, options.superlevel, options.cells, max_dim > 0);
  const double sign = sign_of(options);
  if (options.cells == Cells::top) return top_cell_bars(array, sign);
  Persistence persistence(Filtration(array, sign, false), max_dim, {.sign = sign}, Ties::from_middle);
  locate_in_array(persistence, array, 0);
  return std::move(persistence.bars);
}

// Origins are positions in an array.
class PositionSource : public DiagramSource {
 public:
  explicit PositionSource(std::vector<std::int64_t> shape) : shape_(std::move(shape)) {}

  std::size_t dim() const override { return shape_.size(); }

  std::vector<double> locations(std::size_t, std::span<const Origin> origins, End end) const override {
    return rows_of(origins, [&](Origin origin, double* row) {
      std::copy_n(index_at(end == End::birth ? origin.birth : origin.death, shape_).begin(), dim(), row);
    });
  }

 private:
  std::vector<std::int64_t> shape_;
};

// Keeps an array's heights, to trace cycles in.
class ArraySource : public LatticeSource {
 public:
  ArraySource(Persistence& persistence, const ArrayView& array, std::vector<std::int64_t> shape, double sign)
      : LatticeSource(persistence), shape_(std::move(shape)) {
    require_memory(16.0 * volume(array.shape), "keeping the values for cycles",
                   "crop or downsample the array");
    kept_.dim = array.dim;
    kept_.tile_shape = array.shape;
    kept_.tiles.resize(1);
    kept_.values.resize(volume(array.shape));
    rkpd::for_each_index(kept_.values.size(),
                         [&](std::size_t i) { kept_.values[i] = sign * array.values[i]; });
  }

  std::size_t dim() const override { return shape_.size(); }

  void place(Cell node, double* location) const override {
    const std::int64_t position = dot(lattice().index(node), strides_of(kept_.tile_shape));
    std::copy_n(index_at(position, shape_).begin(), dim(), location);
  }

 private:
  Field field() const override { return kept_; }

  std::vector<std::int64_t> shape_;
  Field kept_;
};

}  // namespace

Diagram cubical_diagram(std::span<const double> values, const std::vector<std::int64_t>& shape,
                        const CubicalOptions& options, const Execution& execution) {
  const ExecutionScope scope(execution);
  check_shape(values.size(), shape);
  require(!options.cycles || options.cells == Cells::vertices,
          "cycles are set for values on top cells; put the values on vertices");
  const ArrayView array = squeezed(values, shape);
  const std::size_t max_dim = checked_max_dim(options.max_dim, array.dim);
  try {
    if (!options.cycles) {
      std::vector<Bars> bars = array_bars(array, options, max_dim);
      bars.resize(max_dim + 1);
      return make_diagram({std::move(bars), options.superlevel, std::make_shared<PositionSource>(shape)});
    }
    const double sign = sign_of(options);
    Persistence persistence(Filtration(array, sign, false), max_dim, {.sign = sign}, Ties::in_order);
    auto source = std::make_shared<ArraySource>(persistence, array, shape, sign);
    return make_diagram({std::move(persistence.bars), options.superlevel, std::move(source)});
  } catch (const FoundNan&) {
    refuse_nan(values, shape);
  }
}

}  // namespace rkpd
