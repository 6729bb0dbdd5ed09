#include "rkpd/diagram.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "support/checks.hpp"
#include "support/parallel.hpp"
#include "topology/order.hpp"

namespace rkpd {
namespace {

using Limits = std::numeric_limits<double>;

constexpr std::size_t kMaxBars = std::numeric_limits<std::uint32_t>::max();
// Bars in a task: each is read from a random place.
constexpr std::size_t kGrain = 1 << 14;

// Most persistent first, without the bars of length zero. Ties go by the ends, so that diagrams with the
// same bars have them in the same order.
Buffer<std::uint32_t> bar_order(const std::vector<Pair>& pairs, std::size_t dim) {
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
    std::stable_sort(tied.begin(), tied.end(), [&](std::uint32_t a, std::uint32_t b) {
      return pairs[a].low != pairs[b].low ? pairs[a].low < pairs[b].low : pairs[a].high > pairs[b].high;
    });
  });
  while (!order.empty() && keys[order.back()] == 0) order.pop_back();
  return order;
}

template <class T>
void rearrange(std::vector<T>& items, const Buffer<std::uint32_t>& order) {
  std::vector<T> arranged = large_vector<T>(order.size());
  parallel_for(order.size(), kGrain, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) arranged[i] = items[order[i]];
  });
  items = std::move(arranged);
}

}  // namespace

Diagram::Diagram(std::vector<std::vector<Pair>> pairs, bool superlevel)
    : Diagram(std::move(pairs), superlevel, {}, nullptr) {}

Diagram::Diagram(std::vector<std::vector<Pair>> pairs, bool superlevel,
                 std::vector<std::vector<Origin>> origins, std::shared_ptr<const DiagramSource> source)
    : pairs_(std::move(pairs)),
      superlevel_(superlevel),
      origins_(std::move(origins)),
      source_(std::move(source)) {
  origins_.resize(dims());
  for (std::size_t dim = 0; dim < dims(); ++dim) {
    require(!source_ || origins_[dim].size() == pairs_[dim].size(), "dimension ", dim, " has ",
            origins_[dim].size(), " origins for ", pairs_[dim].size(), " bars; give one for each bar");
    const Buffer<std::uint32_t> order = bar_order(pairs_[dim], dim);
    rearrange(pairs_[dim], order);
    if (source_) rearrange(origins_[dim], order);
  }
}

std::span<const Pair> Diagram::operator[](std::size_t dim) const {
  if (dim < dims()) return pairs_[dim];
  throw std::out_of_range(join("dimension ", dim, " is not in the diagram, which holds those below ", dims(),
                               "; compute it with a larger max_dim"));
}

std::vector<double> Diagram::births(std::size_t dim) const {
  return ends(dim, superlevel_ ? &Pair::high : &Pair::low);
}
std::vector<double> Diagram::deaths(std::size_t dim) const {
  return ends(dim, superlevel_ ? &Pair::low : &Pair::high);
}

std::vector<double> Diagram::ends(std::size_t dim, double Pair::* end) const {
  std::vector<double> values;
  values.reserve((*this)[dim].size());
  for (const Pair& bar : pairs_[dim]) values.push_back(bar.*end);
  return values;
}

Diagram Diagram::select(const std::function<bool(std::size_t, Pair)>& keep) const {
  Diagram kept(std::vector<std::vector<Pair>>(dims()), superlevel_, {}, source_);
  kept.is_selection_ = true;
  for (std::size_t dim = 0; dim < dims(); ++dim) {
    for (std::size_t i = 0; i < pairs_[dim].size(); ++i) {
      if (!keep(dim, pairs_[dim][i])) continue;
      kept.pairs_[dim].push_back(pairs_[dim][i]);
      if (source_) kept.origins_[dim].push_back(origins_[dim][i]);
    }
  }
  return kept;
}

}  // namespace rkpd
