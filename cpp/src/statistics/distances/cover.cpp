#include "statistics/distances/cover.hpp"

#include <tuple>
#include <utility>

#include "support/parallel.hpp"

namespace rkpd {
namespace {

// With fewer bars left to cover, augmenting paths cost less than a sweep. Measured.
constexpr std::size_t kWorthASweep = 16;

/// Grows a matching at one radius by phases of disjoint augmenting paths (Pothen and Fan).
class Augmenter {
 public:
  /// `partners` has no edge longer than `radius`.
  Augmenter(const Side& from, const Side& to, double radius, Partners& partners)
      : from_(from.bars),
        to_(to),
        radius_(radius),
        partners_(partners),
        owners_(to.bars.size(), kNoBar),
        no_free_neighbour_(from_.size(), false) {
    std::vector<double> prices(to.bars.size(), 0);
    for (BarIndex bar = 0; bar < from_.size(); ++bar) {
      if (diagonal_distance(from_[bar]) <= radius) {
        partners_[bar] = kNoBar;
      } else if (partners_[bar] == kNoBar) {
        uncovered_.push_back(bar);
      } else {
        owners_[partners_[bar]] = bar;
        prices[partners_[bar]] = BarTree::kAbsent;
      }
    }
    free_ = BarTree(to.bars, prices);
  }

  /// Covers the long bars, or returns a larger radius below which that cannot be done.
  std::optional<double> complete() {
    std::erase_if(uncovered_, [&](BarIndex bar) { return take_free_neighbour(bar); });
    while (!uncovered_.empty()) {
      unvisited_ = to_.tree;
      reached_.clear();
      // Only the first search of a phase is unhindered by others, so only its failure is a proof.
      if (!augment(uncovered_.back())) return hall_bound();
      uncovered_.pop_back();
      std::erase_if(uncovered_, [&](BarIndex bar) { return augment(bar); });
      std::reverse(uncovered_.begin(), uncovered_.end());
    }
    return std::nullopt;
  }

 private:
  BarIndex search(BarTree& tree, BarIndex bar) {
    if (++searches_ % kSearchesPerCheckpoint == 0) checkpoint();
    const BarIndex found = tree.any_within(from_[bar], radius_);
    if (found != kNoBar) tree.remove(found);
    return found;
  }

  void link(BarIndex bar, BarIndex partner) {
    partners_[bar] = partner;
    owners_[partner] = bar;
  }

  bool take_free_neighbour(BarIndex bar) {
    if (no_free_neighbour_[bar]) return false;
    const BarIndex found = search(free_, bar);
    no_free_neighbour_[bar] = found == kNoBar;
    if (found != kNoBar) link(bar, found);
    return found != kNoBar;
  }

  bool augment(BarIndex root) {
    path_.assign(1, root);
    reached_.push_back(root);
    while (!path_.empty()) {
      const BarIndex next = search(unvisited_, path_.back());
      if (next == kNoBar) {
        path_.pop_back();
        continue;
      }
      const BarIndex owner = owners_[next];
      if (take_free_neighbour(owner)) {
        for (BarIndex released = next; !path_.empty(); path_.pop_back()) {
          link(path_.back(), std::exchange(released, partners_[path_.back()]));
        }
        return true;
      }
      path_.push_back(owner);
      reached_.push_back(owner);
    }
    return false;
  }

  /// The reached bars outnumber their neighbours until one of them gains a neighbour or becomes short.
  double hall_bound() const {
    double bound = BarTree::kAbsent;
    for (const BarIndex bar : reached_) bound = std::min(bound, diagonal_distance(from_[bar]));
    for (std::size_t index = 0; index < reached_.size(); ++index) {
      if (index % kSearchesPerCheckpoint == 0) checkpoint();
      bound = unvisited_.least(from_[reached_[index]], bound);
    }
    return bound;
  }

  BarSpan from_;
  const Side& to_;
  double radius_;
  Partners& partners_;
  Partners owners_;
  std::vector<bool> no_free_neighbour_;
  std::vector<BarIndex> uncovered_, reached_, path_;
  BarTree free_{{}}, unvisited_{{}};
  std::size_t searches_ = 0;
};

/// In order of one end, each long bar takes the free neighbour that the sweep would leave behind first. That
/// is optimal where only this end is tight (Glover), as after a shift, where augmenting paths are longest.
Partners sweep(const Side& from, const Side& to, double radius, double Pair::* end) {
  std::vector<std::tuple<double, double, BarIndex>> order;
  for (BarIndex index = 0; index < from.bars.size(); ++index) {
    const Pair bar = from.bars[index];
    if (diagonal_distance(bar) > radius) order.emplace_back(bar.*end, bar.low + bar.high, index);
  }
  std::sort(order.begin(), order.end());
  Partners partners(from.bars.size(), kNoBar);
  BarTree free = to.tree;
  for (std::size_t rank = 0; rank < order.size(); ++rank) {
    if (rank % kSearchesPerCheckpoint == 0) checkpoint();
    const BarIndex bar = std::get<BarIndex>(order[rank]);
    partners[bar] = free.first_within(from.bars[bar], radius, end);
    if (partners[bar] != kNoBar) free.remove(partners[bar]);
  }
  return partners;
}

std::size_t count_uncovered(BarSpan bars, double radius, const Partners& partners) {
  std::size_t count = 0;
  for (std::size_t bar = 0; bar < bars.size(); ++bar)
    count += partners[bar] == kNoBar && diagonal_distance(bars[bar]) > radius;
  return count;
}

}  // namespace

Side::Side(BarSpan unsorted) {
  std::vector<NumberedBar> numbered(unsorted.size());
  for (BarIndex row = 0; row < unsorted.size(); ++row) numbered[row] = {unsorted[row], row};
  sort_spatially(numbered);
  for (const auto& [bar, row] : numbered) {
    bars.push_back(bar);
    rows.push_back(row);
  }
  tree = BarTree(bars);
}

std::optional<double> cover(const Side& from, const Side& to, double radius, Partners& partners) {
  const auto uncovered = [&](const Partners& start) { return count_uncovered(from.bars, radius, start); };
  for (const auto end : {&Pair::high, &Pair::low}) {
    if (uncovered(partners) < kWorthASweep) break;
    Partners swept = sweep(from, to, radius, end);
    if (uncovered(swept) < uncovered(partners)) partners = std::move(swept);
  }
  return Augmenter(from, to, radius, partners).complete();
}

}  // namespace rkpd
