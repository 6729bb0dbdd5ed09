// At radius r, a bar is "long" if it lies farther than r from the diagonal. The distance is at most r if one
// matching with edges up to r covers the long bars of both diagrams. By the Mendelsohn-Dulmage theorem it is
// enough to cover each diagram's long bars separately, so the diagonal needs no vertices, and short bars are
// never searched from.

#include "statistics/distances/bottleneck.hpp"

#include <numeric>
#include <optional>
#include <tuple>
#include <utility>

#include "support/parallel.hpp"

namespace rkpd {
namespace {

// Tree searches between checkpoints: about a millisecond.
constexpr std::size_t kSearchesPerCheckpoint = 4096;
// With fewer bars left to cover, augmenting paths cost less than a sweep. Measured.
constexpr std::size_t kWorthASweep = 16;

struct Side {
  explicit Side(Bars unsorted) {
    std::vector<NumberedBar> numbered(unsorted.size());
    for (BarIndex row = 0; row < unsorted.size(); ++row) numbered[row] = {unsorted[row], row};
    sort_spatially(numbered);
    for (const auto& [bar, row] : numbered) {
      bars.push_back(bar);
      rows.push_back(row);
    }
    tree = BarTree(bars);
  }

  std::vector<Pair> bars;
  std::vector<BarIndex> rows;
  BarTree tree{{}};
};

/// Every bar needs at least its nearest neighbour or the diagonal. This is often the distance itself.
double neighbour_bound(const Side& from, const Side& to, double bound) {
  for (std::size_t index = 0; index < from.bars.size(); ++index) {
    if (index % kSearchesPerCheckpoint == 0) checkpoint();
    const Pair bar = from.bars[index];
    if (diagonal_distance(bar) <= bound || to.tree.any_within(bar, bound) != kNoBar) continue;
    bound = to.tree.least(bar, diagonal_distance(bar));
  }
  return bound;
}

/// Grows a matching at one radius by phases of disjoint augmenting paths (Pothen and Fan).
class Cover {
 public:
  /// `partners` has no edge longer than `radius`.
  Cover(const Side& from, const Side& to, double radius, Partners& partners)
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

  Bars from_;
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

/// Of `start` and the two sweeps, the matching that leaves the fewest long bars uncovered.
Partners best_start(const Side& from, const Side& to, double radius, Partners start) {
  const auto uncovered = [&](const Partners& partners) {
    std::size_t count = 0;
    for (std::size_t bar = 0; bar < partners.size(); ++bar) {
      count += partners[bar] == kNoBar && diagonal_distance(from.bars[bar]) > radius;
    }
    return count;
  };
  for (const auto end : {&Pair::high, &Pair::low}) {
    if (uncovered(start) < kWorthASweep) break;
    Partners swept = sweep(from, to, radius, end);
    if (uncovered(swept) < uncovered(start)) start = std::move(swept);
  }
  return start;
}

double longest_edge(Bars from, Bars to, const Partners& partners) {
  double longest = 0;
  for (std::size_t bar = 0; bar < from.size(); ++bar) {
    longest = std::max(longest, partners[bar] == kNoBar ? diagonal_distance(from[bar])
                                                        : sup_distance(from[bar], to[partners[bar]]));
  }
  return longest;
}

/// Bisects on the radius, raising `lower`. Both bounds move to lengths of edges, so they meet exactly.
Partners least_cover(const Side& from, const Side& to, double tol, double& lower) {
  Partners best(from.bars.size(), kNoBar);
  Partners partial = best;
  double upper = longest_edge(from.bars, to.bars, best);
  for (double radius = lower; upper > lower * (1 + tol);) {
    Partners trial = best_start(from, to, radius, partial);
    if (const std::optional<double> bound = Cover(from, to, radius, trial).complete()) {
      lower = *bound;
      partial = std::move(trial);
    } else {
      upper = longest_edge(from.bars, to.bars, trial);
      best = std::move(trial);
    }
    radius = std::min(2 * lower, std::midpoint(lower, upper));
    if (radius >= upper) radius = lower;
  }
  return best;
}

}  // namespace

Partners bottleneck_partners(Bars a, Bars b, double tol) {
  const Side first(a);
  const Side second(b);
  double lower = neighbour_bound(second, first, neighbour_bound(first, second, 0));
  Partners forward = least_cover(first, second, tol, lower);
  const Partners backward = least_cover(second, first, tol, lower);

  // From each bar that only `backward` covers, switch to it along the alternating path.
  std::vector<bool> covered(b.size(), false);
  for (const BarIndex partner : forward) {
    if (partner != kNoBar) covered[partner] = true;
  }
  for (BarIndex start = 0; start < b.size(); ++start) {
    if (covered[start]) continue;
    for (BarIndex bar = start; bar != kNoBar && backward[bar] != kNoBar;) {
      bar = std::exchange(forward[backward[bar]], bar);
    }
  }

  Partners partners(a.size(), kNoBar);
  for (std::size_t bar = 0; bar < a.size(); ++bar) {
    if (forward[bar] != kNoBar) partners[first.rows[bar]] = second.rows[forward[bar]];
  }
  return partners;
}

}  // namespace rkpd
