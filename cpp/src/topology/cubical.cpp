#include "rkpd/cubical.hpp"

#include <algorithm>
#include <cmath>

#include "support/checks.hpp"
#include "support/parallel.hpp"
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

[[noreturn]] void refuse_nan(std::span<const double> values, std::vector<std::int64_t> shape) {
  std::int64_t first =
      std::find_if(values.begin(), values.end(), [](double v) { return std::isnan(v); }) - values.begin();
  for (std::size_t axis = shape.size(); axis-- > 0;) first /= std::exchange(shape[axis], first % shape[axis]);
  throw std::invalid_argument(
      join("values has a NaN at index ", tuple_text(shape), "; fill it, for instance with an infinity"));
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

// Values on top cells are dual to values on vertices, filtered the other way from a frame around the array
// (Bleile, Garin, Heiss, Maggs and Robins, 2022). Dimension k becomes d - 1 - k, and the frame's own bar
// goes.
Persistence top_cell_persistence(const ArrayView& array, double sign, std::size_t max_dim) {
  Persistence dual(Filtration(array, -sign, true), array.dim - 1, {.sign = -sign});
  Bars& components = dual.bars[0];
  const auto frame = std::find_if(components.origins.begin(), components.origins.end(),
                                  [](Origin origin) { return origin.death == kNoCell; });
  components.pairs.erase(components.pairs.begin() + (frame - components.origins.begin()));
  components.origins.erase(frame);
  std::reverse(dual.bars.begin(), dual.bars.end());
  dual.bars.resize(max_dim + 1);
  return dual;
}

// Places nodes at their indices in the array as it was given.
class ArraySource : public LatticeSource {
 public:
  ArraySource(Persistence& persistence, const ArrayView& array, std::vector<std::int64_t> shape,
              const CubicalOptions& options)
      : LatticeSource(persistence), shape_(std::move(shape)), frame_(options.cells == Cells::top ? 1 : 0) {
    if (!options.cycles) return;
    require_memory(16.0 * volume(array.shape), "keeping the values for cycles",
                   "crop or downsample the array");
    kept_.dim = array.dim;
    kept_.tile_shape = array.shape;
    kept_.tiles.resize(1);
    kept_.values.resize(volume(array.shape));
    parallel_for(kept_.values.size(), kCheapGrain, [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i)
        kept_.values[i] = options.superlevel ? -array.values[i] : array.values[i];
    });
  }

  std::size_t dim() const override { return shape_.size(); }

  void place(Cell node, double* location) const override {
    const Index index = lattice().index(node);
    for (std::size_t axis = 0, kept = 0; axis < dim(); ++axis)
      location[axis] = shape_[axis] > 1 ? index[kept++] - frame_ : 0;
  }

  std::vector<double> locations(std::size_t k, std::span<const Origin> origins, End end) const override {
    if (frame_ == 0) return LatticeSource::locations(k, origins, end);
    // A dual bar runs the other way. It is born on the frame if the bar itself never dies.
    const std::size_t dual = lattice().dim() - 1 - k;
    std::vector<double> births = LatticeSource::locations(dual, origins, End::death);
    if (end == End::birth) return births;
    std::vector<double> deaths = LatticeSource::locations(dual, origins, End::birth);
    for (std::size_t row = 0; row < deaths.size(); row += dim()) {
      for (std::size_t axis = 0; axis < dim(); ++axis) {
        if (deaths[row + axis] < 0 || deaths[row + axis] >= shape_[axis])
          std::copy_n(&births[row], dim(), &deaths[row]);
      }
    }
    return deaths;
  }

 private:
  Field field() const override {
    require(!kept_.values.empty(),
            "this diagram did not keep its array; compute it with the cycles option set, and with values on "
            "vertices");
    return kept_;
  }

  std::vector<std::int64_t> shape_;
  std::int64_t frame_;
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
  const double sign = options.superlevel ? -1 : 1;
  try {
    Persistence persistence = options.cells == Cells::top
                                  ? top_cell_persistence(array, sign, max_dim)
                                  : Persistence(Filtration(array, sign, false), max_dim, {.sign = sign});
    auto source = std::make_shared<ArraySource>(persistence, array, shape, options);
    return make_diagram({std::move(persistence.bars), options.superlevel, std::move(source)});
  } catch (const FoundNan&) {
    refuse_nan(values, shape);
  }
}

}  // namespace rkpd
