#include "rkpd/cubical.hpp"

#include <algorithm>
#include <cmath>

#include "support/arrays.hpp"
#include "support/checks.hpp"
#include "support/parallel.hpp"
#include "topology/array_bars.hpp"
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
  const auto refuse_shape = [&](const auto&... reason) {
    refuse("values has shape ", tuple_text(shape), reason...);
  };
  if (shape.empty() || shape.size() > kMaxGridDim) refuse_shape("; it must have 1 to ", kMaxGridDim, " axes");
  double nodes = 1;
  for (const std::int64_t length : shape) {
    if (length < 1) refuse_shape("; every axis needs at least one value");
    nodes *= length;
  }
  if (nodes > kMaxNodes) refuse_shape(", past the limit of ", kMaxNodes, " values; crop or downsample it");
  if (nodes != size) refuse_shape(" but holds ", size, " values; give one for each node");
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
  refuse("values has a NaN at index ", tuple_text({index.data(), shape.size()}),
         "; fill it, for instance with an infinity");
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
    for_each_index(kept_.values.size(), [&](std::size_t i) { kept_.values[i] = sign * array.values[i]; });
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
      return make_diagram(
          {array_bars(array, options, max_dim), options.superlevel, std::make_shared<PositionSource>(shape)});
    }
    const double sign = options.superlevel ? -1 : 1;
    Persistence persistence(Filtration(array, sign, false), max_dim, {.sign = sign}, Ties::in_order);
    auto source = std::make_shared<ArraySource>(persistence, array, shape, sign);
    return make_diagram({std::move(persistence.bars), options.superlevel, std::move(source)});
  } catch (const FoundNan&) {
    refuse_nan(values, shape);
  }
}

}  // namespace rkpd
