#include "rkpd/diagram.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>

#include "support/arrays.hpp"
#include "support/checks.hpp"
#include "support/parallel.hpp"
#include "topology/bars.hpp"
#include "topology/order.hpp"

namespace rkpd {
namespace {

using Limits = std::numeric_limits<double>;

constexpr std::size_t kMaxBars = std::numeric_limits<std::uint32_t>::max();
// Bars in a task: each is read from a random place.
constexpr std::size_t kGrain = 1 << 14;
// An array of integers gives long runs of equal lengths, where a radix sort is the quicker.
constexpr std::size_t kManyTies = 64;

void order_by_ends(const Buffer<Pair>& pairs, std::span<std::uint32_t> tied) {
  const auto before = [&](std::uint32_t a, std::uint32_t b) {
    return std::tuple(pairs[a].low, pairs[b].high, a) < std::tuple(pairs[b].low, pairs[a].high, b);
  };
  if (tied.size() > kManyTies) {
    Buffer<double> lows(tied.size());
    for (std::size_t i = 0; i < tied.size(); ++i) lows[i] = pairs[tied[i]].low;
    std::ranges::copy(
        gather(Buffer<std::uint32_t>(tied.begin(), tied.end()), topology::ascending_order(lows)),
        tied.begin());
    if (std::is_sorted(tied.begin(), tied.end(), before)) return;
  }
  std::sort(tied.begin(), tied.end(), before);
}

// Most persistent first, without the bars of length zero. Ties go by the ends, so that diagrams with the
// same bars have them in the same order.
Buffer<std::uint32_t> bar_order(const Buffer<Pair>& pairs, std::size_t dim) {
  require(pairs.size() <= kMaxBars, "dimension ", dim, " has ", pairs.size(), " bars, past the limit of ",
          kMaxBars, "; drop the shortest");
  Buffer<double> keys(pairs.size());
  parallel_for(pairs.size(), kCheapGrain, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      const Pair bar = pairs[i];
      require(bar.low <= bar.high, "bar ", i, " of dimension ", dim, " is (", bar.low, ", ", bar.high,
              "); rows must be (low, high) in either direction of filtration, without NaN");
      // A finite bar whose length overflows still comes after the infinite ones.
      const double longest = std::isinf(bar.low) || std::isinf(bar.high) ? Limits::infinity() : Limits::max();
      keys[i] = bar.low == bar.high ? 0 : -std::min(bar.persistence(), longest);
    }
  });
  Buffer<std::uint32_t> order = topology::ascending_order(keys, [&](std::span<std::uint32_t> tied) {
    if (keys[tied[0]] != 0) order_by_ends(pairs, tied);
  });
  while (!order.empty() && keys[order.back()] == 0) order.pop_back();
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
    const Buffer<std::uint32_t> order = bar_order(bars.pairs, dim);
    Bars sorted{Buffer<Pair>(order.size()), Buffer<Origin>(contents.source ? order.size() : 0)};
    parallel_for(order.size(), kGrain, [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) sorted.pairs[i] = bars.pairs[order[i]];
      for (std::size_t i = begin; contents.source && i < end; ++i) sorted.origins[i] = bars.origins[order[i]];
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
