#pragma once

#include <vector>

#include "statistics/distances/bar_tree.hpp"

namespace rkpd {

/// For each bar of one diagram, a bar of the other, or kNoBar for the diagonal.
using Partners = std::vector<BarIndex>;

/// Calls visit(row of a, row of b, length) on each edge of a matching, those to the diagonal included.
template <class Visit>
void for_each_edge(BarSpan a, BarSpan b, const Partners& partners, const Visit& visit) {
  std::vector<bool> taken(b.size(), false);
  for (BarIndex row = 0; row < a.size(); ++row) {
    const BarIndex partner = partners[row];
    if (partner != kNoBar) taken[partner] = true;
    visit(row, partner, partner == kNoBar ? diagonal_distance(a[row]) : sup_distance(a[row], b[partner]));
  }
  for (BarIndex row = 0; row < b.size(); ++row) {
    if (!taken[row]) visit(kNoBar, row, diagonal_distance(b[row]));
  }
}

/// A matching of finite bars whose longest edge is within a factor 1 + tol of the least possible.
Partners bottleneck_partners(BarSpan a, BarSpan b, double tol);

/// A matching of finite bars whose p-norm is within a factor 1 + tol of the least possible.
Partners wasserstein_partners(BarSpan a, BarSpan b, double p, double tol);

}  // namespace rkpd
