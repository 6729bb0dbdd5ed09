#include "rkpd/diagram.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "support/checks.hpp"
#include "support/parallel.hpp"
#include "topology/bars.hpp"
#include "topology/order.hpp"

namespace rkpd {
namespace {

using namespace topology;
using Limits = std::numeric_limits<double>;

constexpr std::size_t kMaxBars = std::numeric_limits<std::uint32_t>::max();
// Bars in a task: each is read from a random place.
constexpr std::size_t kGrain = 1 << 14;

// Infinite for a bar with an infinite end, and less for any other, even if its length overflows.
double length_of(Pair bar) {
  if (bar.low == bar.high) return 0;
  return std::isinf(bar.low) || std::isinf(bar.high) ? Limits::infinity()
                                                     : std::min(bar.persistence(), Limits::max());
}

// Sorts bars of one length by their low ends, and then by their high ends from the top.
void order_by_ends(const Buffer<Pair>& pairs, std::span<Event> tied, bool by_low) {
  const Pair first = pairs[tied[0].name];
  if (std::all_of(tied.begin(), tied.end(), [&](const Event& bar) { return pairs[bar.name] == first; }))
    return;
  for (Event& bar : tied) bar.time = by_low ? pairs[bar.name].low : -pairs[bar.name].high;
  sort_by_time(tied, [&](std::span<Event> still_tied) { order_by_ends(pairs, still_tied, false); });
}

// Most persistent first, without the bars of length zero. Ties go by the ends, so that diagrams with the
// same bars have them in the same order.
Buffer<Event> bar_order(const Buffer<Pair>& pairs, std::size_t dim) {
  require(pairs.size() <= kMaxBars, "dimension ", dim, " has ", pairs.size(), " bars, past the limit of ",
          kMaxBars, "; drop the shortest");
  const auto time_of = [&](std::size_t i) {
    const Pair bar = pairs[i];
    require(bar.low <= bar.high, "bar ", i, " of dimension ", dim, " is (", bar.low, ", ", bar.high,
            "); rows must be (low, high) in either direction of filtration, without NaN");
    return -length_of(bar);
  };
  Buffer<Event> order = sorted_events(pairs.size(), time_of, [&](std::span<Event> tied) {
    if (tied[0].time != 0) order_by_ends(pairs, tied, true);
  });
  order.erase(std::partition_point(order.begin(), order.end(),
                                   [&](const Event& bar) { return length_of(pairs[bar.name]) > 0; }),
              order.end());
  return order;
}

std::vector<Bars> bars_of(const std::vector<std::vector<Pair>>& pairs) {
  std::vector<Bars> bars(pairs.size());
  for (std::size_t dim = 0; dim < pairs.size(); ++dim)
    bars[dim].pairs.assign(pairs[dim].begin(), pairs[dim].end());
  return bars;
}

std::vector<double> ends(std::span<const Pair> pairs, bool high) {
  std::vector<double> values(pairs.size());
  std::transform(pairs.begin(), pairs.end(), values.begin(),
                 [&](Pair bar) { return high ? bar.high : bar.low; });
  return values;
}

}  // namespace

Diagram make_diagram(Diagram::Contents contents) {
  for (std::size_t dim = 0; dim < contents.bars.size(); ++dim) {
    Bars& bars = contents.bars[dim];
    const Buffer<Event> order = bar_order(bars.pairs, dim);
    Bars sorted{Buffer<Pair>(order.size()), Buffer<Origin>(contents.source ? order.size() : 0)};
    parallel_for(order.size(), kGrain, [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) sorted.pairs[i] = bars.pairs[order[i].name];
      for (std::size_t i = begin; contents.source && i < end; ++i)
        sorted.origins[i] = bars.origins[order[i].name];
    });
    bars = std::move(sorted);
  }
  return Diagram(std::make_shared<Diagram::Contents>(std::move(contents)));
}

Diagram::Diagram(const std::vector<std::vector<Pair>>& pairs, bool superlevel)
    : Diagram(make_diagram({bars_of(pairs), superlevel})) {}

std::span<const Pair> Diagram::operator[](std::size_t dim) const {
  if (dim < dims()) return contents_->bars[dim].pairs;
  throw std::out_of_range(join("dimension ", dim, " is not in the diagram, which holds those below ", dims(),
                               "; compute it with a larger max_dim"));
}

std::size_t Diagram::dims() const { return contents_->bars.size(); }
bool Diagram::superlevel() const { return contents_->superlevel; }
std::vector<double> Diagram::births(std::size_t dim) const { return ends((*this)[dim], superlevel()); }
std::vector<double> Diagram::deaths(std::size_t dim) const { return ends((*this)[dim], !superlevel()); }

Diagram Diagram::select(const std::function<bool(std::size_t, Pair)>& keep) const {
  Contents kept{std::vector<Bars>(dims()), superlevel(), contents_->source, true};
  for (std::size_t dim = 0; dim < dims(); ++dim) {
    const Bars& bars = contents_->bars[dim];
    for (std::size_t i = 0; i < bars.pairs.size(); ++i) {
      if (!keep(dim, bars.pairs[i])) continue;
      kept.bars[dim].pairs.push_back(bars.pairs[i]);
      if (kept.source) kept.bars[dim].origins.push_back(bars.origins[i]);
    }
  }
  return Diagram(std::make_shared<Contents>(std::move(kept)));
}

bool Diagram::operator==(const Diagram& other) const {
  return superlevel() == other.superlevel() &&
         std::ranges::equal(contents_->bars, other.contents_->bars, {}, &Bars::pairs, &Bars::pairs);
}

}  // namespace rkpd
