#include <numeric>

#include "rkpd/vectors.hpp"
#include "statistics/vectors/window.hpp"
#include "support/memory.hpp"
#include "support/parallel.hpp"

namespace rkpd {
namespace {

constexpr std::size_t kDiagramsPerTask = 8;

Range default_range(const DiagramViews& diagrams, std::size_t dim) {
  Extent ends;
  for (const DiagramView& diagram : diagrams) {
    for (const Pair bar : diagram[dim]) {
      if (bar.low == bar.high) continue;
      ends.add(bar.low);
      ends.add(bar.high);
    }
  }
  const double margin = ends.width() > 0 ? 0 : ends.magnitude();
  return {ends.range().lower - margin, ends.range().upper + margin};
}

/// Calls trace(bars, levels, superlevel, values) for each diagram, on `layers` rows of zeros.
template <class Trace>
Curves trace_curves(const DiagramViews& diagrams, Dimension dim, std::size_t layers,
                    const CurveOptions& options, const Execution& execution, const Trace& trace) {
  const ExecutionScope scope(execution);
  require(options.resolution >= 2, "resolution is ", options.resolution, "; it must be at least 2");
  check_range(options.level_range, "level_range");
  const Batch batch = check_one_dimension(diagrams, dim);
  require_memory((static_cast<double>(diagrams.size()) * layers + 1) * options.resolution * sizeof(double),
                 "the curves", "lower the resolution or the layers, or pass fewer diagrams");

  const Range range = options.level_range ? *options.level_range : default_range(diagrams, batch.dims[0]);
  const std::size_t size = layers * options.resolution;
  Curves curves{large_vector<double>(diagrams.size() * size), large_vector<double>(options.resolution)};
  const double step = (range.upper - range.lower) / (options.resolution - 1);
  for (std::size_t i = 0; i < options.resolution; ++i) {
    curves.levels[i] = std::min(range.lower + i * step, range.upper);
  }
  curves.levels.back() = range.upper;

  parallel_for(diagrams.size(), kDiagramsPerTask, [&](std::size_t begin, std::size_t end) {
    for (std::size_t index = begin; index < end; ++index) {
      trace(diagrams[index][batch.dims[0]], curves.levels, batch.superlevel,
            std::span(curves.values).subspan(index * size, size));
    }
  });
  return curves;
}

void trace_landscape(BarSpan bars, std::span<const double> levels, bool, std::span<double> values) {
  const Range window{levels.front(), levels.back()};
  std::vector<Pair> tents(bars.begin(), bars.end());
  for (Pair& tent : tents) tent = {cut_at_edge(tent.low, window), cut_at_edge(tent.high, window)};

  std::vector<double> heights(tents.size());
  for (std::size_t i = 0; i < levels.size(); ++i) {
    checkpoint();
    std::size_t alive = 0;
    for (const Pair tent : tents) {
      heights[alive] = std::min(levels[i] - tent.low, tent.high - levels[i]);
      alive += heights[alive] > 0;
    }
    const std::size_t layers = std::min(alive, values.size() / levels.size());
    std::partial_sort(heights.begin(), heights.begin() + layers, heights.begin() + alive, std::greater());
    for (std::size_t layer = 0; layer < layers; ++layer) values[layer * levels.size() + i] = heights[layer];
  }
}

void trace_betti_curve(BarSpan bars, std::span<const double> levels, bool superlevel,
                       std::span<double> counts) {
  const auto step_at = [&](double end, double change) {
    const auto first = superlevel ? std::upper_bound(levels.begin(), levels.end(), end)
                                  : std::lower_bound(levels.begin(), levels.end(), end);
    if (first != levels.end()) counts[first - levels.begin()] += change;
  };
  for (std::size_t row = 0; row < bars.size(); ++row) {
    if (row % kCheapGrain == 0) checkpoint();
    step_at(bars[row].low, 1);
    step_at(bars[row].high, -1);
  }
  std::partial_sum(counts.begin(), counts.end(), counts.begin());
}

}  // namespace

Curves landscapes(const DiagramViews& diagrams, Dimension dim, std::size_t layers,
                  const CurveOptions& options, const Execution& execution) {
  require(layers >= 1, "layers is 0; it must be at least 1");
  return trace_curves(diagrams, dim, layers, options, execution, trace_landscape);
}

Curves betti_curves(const DiagramViews& diagrams, Dimension dim, const CurveOptions& options,
                    const Execution& execution) {
  return trace_curves(diagrams, dim, 1, options, execution, trace_betti_curve);
}

}  // namespace rkpd
