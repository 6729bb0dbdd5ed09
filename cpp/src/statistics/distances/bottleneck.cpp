// The distance is at most r if one matching with edges up to r covers the long bars of both diagrams. By the
// Mendelsohn-Dulmage theorem it is enough to cover each diagram's long bars separately, so the diagonal needs
// no vertices, and short bars are never searched from.

#include <array>
#include <numeric>
#include <utility>

#include "statistics/distances/cover.hpp"
#include "support/parallel.hpp"

namespace rkpd {
namespace {

// Sorting fewer bars takes less than starting a thread.
constexpr std::size_t kWorthAThread = 2000;

std::array<Side, 2> sides_of(BarSpan a, BarSpan b) {
  std::array<Side, 2> sides;
  parallel_for(2, std::min(a.size(), b.size()) < kWorthAThread ? 2 : 1,
               [&](std::size_t begin, std::size_t end) {
                 for (std::size_t i = begin; i < end; ++i) sides[i] = Side(i == 0 ? a : b);
               });
  return sides;
}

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

double longest_edge(BarSpan from, BarSpan to, const Partners& partners) {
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
    Partners trial = partial;
    if (const std::optional<double> bound = cover(from, to, radius, trial)) {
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

/// One matching that covers all that either does. From each bar that only `backward` covers, it switches to
/// `backward` along the alternating path.
Partners join_covers(Partners forward, const Partners& backward) {
  std::vector<bool> covered(backward.size(), false);
  for (const BarIndex partner : forward) {
    if (partner != kNoBar) covered[partner] = true;
  }
  for (BarIndex start = 0; start < backward.size(); ++start) {
    if (covered[start]) continue;
    for (BarIndex bar = start; bar != kNoBar && backward[bar] != kNoBar;) {
      bar = std::exchange(forward[backward[bar]], bar);
    }
  }
  return forward;
}

}  // namespace

Partners bottleneck_partners(BarSpan a, BarSpan b, double tol) {
  const auto [first, second] = sides_of(a, b);
  double lower = neighbour_bound(second, first, neighbour_bound(first, second, 0));
  Partners forward = least_cover(first, second, tol, lower);
  forward = join_covers(std::move(forward), least_cover(second, first, tol, lower));

  Partners partners(a.size(), kNoBar);
  for (std::size_t bar = 0; bar < a.size(); ++bar) {
    if (forward[bar] != kNoBar) partners[first.rows[bar]] = second.rows[forward[bar]];
  }
  return partners;
}

}  // namespace rkpd
