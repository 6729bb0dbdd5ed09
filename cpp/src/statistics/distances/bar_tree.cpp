#include "statistics/distances/bar_tree.hpp"

#include <bit>

#include "support/parallel.hpp"

namespace rkpd {
namespace {

double least_of(const BarTree::Lanes& v) {
  return std::min(std::min(std::min(v[0], v[4]), std::min(v[1], v[5])),
                  std::min(std::min(v[2], v[6]), std::min(v[3], v[7])));
}

}  // namespace

void sort_spatially(std::span<NumberedBar> bars) {
  if (bars.size() <= 4) return;
  if (bars.size() >= kCheapGrain) checkpoint();
  Pair least = bars[0].bar;
  Pair most = least;
  for (const auto& [bar, row] : bars) {
    least = {std::min(least.low, bar.low), std::min(least.high, bar.high)};
    most = {std::max(most.low, bar.low), std::max(most.high, bar.high)};
  }
  const auto end = most.low - least.low > most.high - least.high ? &Pair::low : &Pair::high;
  const std::size_t half = std::bit_floor(bars.size() - 1);
  std::nth_element(bars.begin(), bars.begin() + half, bars.end(),
                   [end](const NumberedBar& a, const NumberedBar& b) { return a.bar.*end < b.bar.*end; });
  sort_spatially(bars.first(half));
  sort_spatially(bars.subspan(half));
}

BarTree::BarTree(BarSpan bars, std::span<const double> prices) {
  std::size_t total = 0;
  std::size_t count = std::max<std::size_t>(bars.size(), 1);
  do {
    first_node_.push_back(total);
    count = (count + kFan - 1) / kFan;
    total += count;
  } while (count > 1);
  Lanes absent;
  absent.fill(kAbsent);
  nodes_.assign(total, {absent, absent, absent, absent});

  for (std::size_t index = 0; index < bars.size(); ++index) {
    const double price = prices.empty() ? 0 : prices[index];
    Node& node = nodes_[index / kFan];
    node[0][index % kFan] = price + bars[index].low;
    node[1][index % kFan] = price - bars[index].low;
    node[2][index % kFan] = price + bars[index].high;
    node[3][index % kFan] = price - bars[index].high;
  }
  for (std::size_t level = 0; level + 1 < first_node_.size(); ++level) {
    const std::size_t width = first_node_[level + 1] - first_node_[level];
    for (std::size_t index = 0; index < width; ++index) summarise(level, index);
  }
}

bool BarTree::summarise(std::size_t level, std::size_t index) {
  const Node& node = nodes_[first_node_[level] + index];
  Node& parent = nodes_[first_node_[level + 1] + index / kFan];
  bool changed = false;
  for (std::size_t form = 0; form < node.size(); ++form) {
    const double least = least_of(node[form]);
    changed |= least != parent[form][index % kFan];
    parent[form][index % kFan] = least;
  }
  return changed;
}

void BarTree::remove(BarIndex index) {
  for (Lanes& form : nodes_[index / kFan]) form[index % kFan] = kAbsent;
  for (std::size_t level = 0; level + 1 < first_node_.size(); ++level) {
    index /= kFan;
    if (!summarise(level, index)) return;
  }
}

double BarTree::least(Pair query, double limit) const {
  // Searching just below the best so far skips its ties.
  const auto below = [&](BarIndex, double value) { return std::nextafter(limit = value, -kAbsent); };
  search([&](std::size_t node) { return bounds(node, query); }, below(kNoBar, limit), below);
  return limit;
}

BarIndex BarTree::any_within(Pair query, double radius) const {
  BarIndex found = kNoBar;
  search([&](std::size_t node) { return bounds(node, query); }, radius,
         [&](BarIndex index, double) {
           found = index;
           return -kAbsent;
         });
  return found;
}

BarIndex BarTree::first_within(Pair query, double radius, double Pair::* end) const {
  const std::size_t form = end == &Pair::low ? 0 : 2;
  const auto least_ends = [&](std::size_t node) {
    Lanes ends = bounds(node, query);
    for (std::size_t lane = 0; lane < kFan; ++lane) {
      const double least = nodes_[node][form][lane];
      ends[lane] = ends[lane] <= radius ? least : kAbsent;
    }
    return ends;
  };
  BarIndex found = kNoBar;
  search(least_ends, std::numeric_limits<double>::max(), [&](BarIndex index, double value) {
    found = index;
    return std::nextafter(value, -kAbsent);
  });
  return found;
}

}  // namespace rkpd
