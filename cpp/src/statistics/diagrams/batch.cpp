#include "statistics/diagrams/batch.hpp"

#include <algorithm>
#include <numeric>

#include "support/checks.hpp"

namespace rkpd {
namespace {

// Sums over kMaxBars differences of levels within this bound cannot overflow.
constexpr double kMaxLevel = 1e299;
constexpr std::size_t kMaxBars = 100'000'000;

void check_bars(BarSpan bars, std::size_t diagram) {
  require(bars.size() <= kMaxBars, "diagram ", diagram, " has ", bars.size(), " bars, past the limit of ",
          kMaxBars, "; drop the shortest");
  const auto in_range = [](double level) { return std::abs(level) <= kMaxLevel || std::isinf(level); };
  for (std::size_t row = 0; row < bars.size(); ++row) {
    const auto [low, high] = bars[row];
    if (low <= high && in_range(low) && in_range(high)) continue;
    require(low <= high, "row ", row, " of diagram ", diagram, " is (", low, ", ", high,
            "); rows must be (low, high) without NaN, so swap the columns of superlevel (birth, death) rows");
    refuse("row ", row, " of diagram ", diagram, " is (", low, ", ", high, "), past the limit of ", kMaxLevel,
           "; rescale it, or write an end that never comes as infinity");
  }
}

}  // namespace

Batch check_batch(const DiagramViews& diagrams, Dimension dim) {
  const Diagram* first = nullptr;
  bool any_bare = false;
  std::size_t held = 0;
  for (const DiagramView& view : diagrams) {
    const Diagram* diagram = view.diagram();
    any_bare |= !diagram;
    if (!diagram) continue;
    if (!first) first = diagram;
    require(diagram->superlevel() == first->superlevel(),
            "the diagrams mix sublevel and superlevel filtrations, whose levels are not comparable; "
            "use one kind of filter function");
    held = std::max(held, diagram->dims());
  }

  Batch batch{{dim.value_or(0)}, first && first->superlevel()};
  if (first && dim) {
    require(*dim < held, "dim is ", *dim, ", but the diagrams hold only dimensions below ", held,
            "; lower dim, or compute them with a larger max_dim");
  } else if (first) {
    require(!any_bare, "dim is not given; it must say which dimension of a Diagram the bare bars belong to");
    batch.dims.resize(held);
    std::iota(batch.dims.begin(), batch.dims.end(), 0);
  }
  for (std::size_t index = 0; index < diagrams.size(); ++index) {
    for (const std::size_t k : batch.dims) check_bars(diagrams[index][k], index);
  }
  return batch;
}

}  // namespace rkpd
