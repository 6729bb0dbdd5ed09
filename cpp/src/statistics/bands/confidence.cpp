#include "rkpd/confidence.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "density/kernel_density.hpp"
#include "statistics/bands/bands.hpp"
#include "support/checks.hpp"
#include "support/parallel.hpp"

namespace rkpd {
namespace {

using Edge = ConfidenceBand::Edge;

void check_alpha(double alpha) {
  require(alpha > 0 && alpha < 1, "alpha is ", alpha, "; it must lie between 0 and 1, such as 0.05");
}

void check_method(BandMethod method) {
  require(method >= BandMethod::stabilized && method <= BandMethod::theorem,
          "method is not one of rkpd::BandMethod");
}

double high_at(const Edge& edge, double low) {
  const auto next =
      std::upper_bound(edge.begin(), edge.end(), low, [](double x, Pair corner) { return x < corner.low; });
  if (next == edge.begin()) return low + next->persistence();
  const Pair last = *(next - 1);
  if (next == edge.end()) return low + last.persistence();
  return std::lerp(last.high, next->high, (low - last.low) / (next->low - last.low));
}

// The kernel distance falls as the density rises, so the ends change places. The map is not straight, and
// the edge gains corners to follow it.
Edge distance_edge(const Filter& distance, const Edge& edge) {
  constexpr int kCorners = 256;
  std::vector<double> lows;
  for (int i = 0; i <= kCorners; ++i) lows.push_back(static_cast<double>(i) / kCorners);
  for (const Pair corner : edge) lows.push_back(corner.low);
  std::sort(lows.rbegin(), lows.rend());
  Edge mapped;
  for (const double low : lows) {
    const double from = distance.level(high_at(edge, low));
    mapped.push_back({mapped.empty() ? from : std::max(from, mapped.back().low), distance.level(low)});
  }
  return mapped;
}

Edge scaled_edge(Edge edge, double scale) {
  constexpr double kLargest = std::numeric_limits<double>::max();
  for (Pair& corner : edge) corner = {corner.low * scale, std::min(corner.high * scale, kLargest)};
  return edge;
}

}  // namespace

ConfidenceBand::ConfidenceBand(BandMethod method, double alpha, bool superlevel, std::vector<Edge> edges)
    : method_(method), alpha_(alpha), superlevel_(superlevel), edges_(std::move(edges)) {
  check_method(method);
  check_alpha(alpha);
  const auto valid = [](const Edge& edge) {
    return !edge.empty() && std::all_of(edge.begin(), edge.end(), [](Pair corner) {
      return std::isfinite(corner.persistence()) && corner.low <= corner.high;
    }) && std::is_sorted(edge.begin(), edge.end(), [](Pair a, Pair b) { return a.low < b.low; });
  };
  require(!edges_.empty() && std::all_of(edges_.begin(), edges_.end(), valid),
          "a band needs edges of finite (low, high) corners, with low <= high and rising low");
}

double ConfidenceBand::threshold(double low, std::size_t dim) const {
  require(!std::isnan(low), "low is NaN; it must be a level of the filter function");
  return high_at(edges_[std::min(dim, edges_.size() - 1)], low);
}

ConfidenceBand FilterFunction::confidence_band(const BandOptions& options, const Execution& execution) const {
  const ExecutionScope scope(execution);
  check_alpha(options.alpha);
  check_method(options.method);
  check_grid(*filter_, options.grid);
  const bool theorem = options.method == BandMethod::theorem;
  require(theorem || !options.entropy,
          "entropy is only for Theorem 4.4's bound; leave it out, or choose that method");
  const KernelDensity* density = filter_->density();
  const double scale = density && filter_->superlevel() ? density->height() : 1;
  std::vector<Edge> edges = theorem ? theorem_edges(*filter_, options) : bootstrap_edges(*filter_, options);
  for (Edge& edge : edges)
    edge = density && !filter_->superlevel() ? distance_edge(*filter_, edge) : scaled_edge(edge, scale);
  return {options.method, options.alpha, filter_->superlevel(), std::move(edges)};
}

Diagram significant(const Diagram& diagram, const ConfidenceBand& band) {
  const auto direction = [](bool superlevel) { return superlevel ? "superlevel" : "sublevel"; };
  require(diagram.superlevel() == band.superlevel(), "the diagram is ", direction(diagram.superlevel()),
          " and the band is ", direction(band.superlevel()), "; take both from the same filter function");
  bool first = true;
  return diagram.select([&](std::size_t dim, Pair bar) {
    // A sublevel diagram's eldest component never dies, so it is outside every band.
    const bool eldest = std::exchange(first, false) && dim == 0 && band.superlevel() && bar.low == 0;
    return eldest || bar.high > band.threshold(bar.low, dim);
  });
}

}  // namespace rkpd
