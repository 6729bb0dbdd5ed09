#include "density/weighted_quantile.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

#include "support/parallel.hpp"

namespace rkpd {

void select_by_mass(std::span<Weighted> items, std::span<double> ranks) {
  if (ranks.empty()) return;
  if (items.size() == 1) return std::fill(ranks.begin(), ranks.end(), items[0].value);
  if (items.size() > kCheapGrain) checkpoint();
  const std::size_t half = items.size() / 2;
  std::nth_element(items.begin(), items.begin() + half, items.end(),
                   [](Weighted a, Weighted b) { return a.value < b.value; });
  double below = 0;
  for (const Weighted& item : items.first(half)) below += item.mass;
  const std::size_t early = std::lower_bound(ranks.begin(), ranks.end(), below) - ranks.begin();
  for (double& rank : ranks.subspan(early)) rank -= below;
  select_by_mass(items.first(half), ranks.first(early));
  select_by_mass(items.subspan(half), ranks.subspan(early));
}

double weighted_quantile(std::span<const double> values, std::span<const double> masses, double share) {
  std::vector<Weighted> items(values.size());
  for (std::size_t i = 0; i < items.size(); ++i) items[i] = {values[i], masses[i]};
  // Equal masses often reach the share exactly, and rounding must not decide.
  double rank = (share + 1e-9) * std::accumulate(masses.begin(), masses.end(), 0.0);
  select_by_mass(items, {&rank, 1});
  return rank;
}

}  // namespace rkpd
