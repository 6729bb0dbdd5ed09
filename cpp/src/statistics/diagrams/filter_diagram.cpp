#include <algorithm>
#include <limits>

#include "density/filter.hpp"
#include "rkpd/density.hpp"
#include "statistics/features/filter_source.hpp"
#include "support/parallel.hpp"
#include "topology/persistence.hpp"

namespace rkpd {
namespace {

// Turns bars of the filter's field into bars of the filter itself.
void map_levels(const Filter& filter, bool is_density, std::vector<Bars>& bars) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  Buffer<Pair>& components = bars[0].pairs;
  // The highest peak's bar is the longest, whatever the rounding of the lengths.
  const auto eldest = std::max_element(components.begin(), components.end(), [](Pair a, Pair b) {
    return a.high != b.high ? a.high < b.high : a.low > b.low;
  });
  for (Bars& part : bars) {
    for (Pair& bar : part.pairs) {
      const double from = filter.level(bar.low),
                   to = bar.high == kInfinity ? kInfinity : filter.level(bar.high);
      bar = {std::min(from, to), std::max(from, to)};
    }
  }
  if (is_density && !filter.superlevel() && eldest != components.end()) eldest->high = kInfinity;
}

}  // namespace

Diagram FilterFunction::diagram(const DiagramOptions& options, const Execution& execution) const {
  const ExecutionScope scope(execution);
  check_grid(*filter_, options.grid);
  const std::size_t max_dim = topology::checked_max_dim(options.max_dim, points().dim);
  const Field field = filter_->field(options.grid);
  topology::Persistence persistence(field, max_dim);
  map_levels(*filter_, field.is_density, persistence.bars);
  auto source = std::make_shared<FilterSource>(filter_, options.grid, field, persistence);
  return make_diagram({std::move(persistence.bars), filter_->superlevel(), std::move(source)});
}

Diagram diagram(Points points, const DensityOptions& density, const DiagramOptions& options,
                const Execution& execution) {
  const ExecutionScope scope(execution);
  check_grid(points, options.grid);
  return robust_kde(points, density).diagram(options);
}

}  // namespace rkpd
