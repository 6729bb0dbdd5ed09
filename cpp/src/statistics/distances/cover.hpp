#pragma once

// At radius r, a bar is "long" if it lies farther than r from the diagonal. A cover gives each long bar of
// one diagram its own partner in the other, within r.

#include <optional>
#include <vector>

#include "statistics/distances/partners.hpp"

namespace rkpd {

/// One diagram's bars, spatially sorted, and the rows that they came from.
struct Side {
  Side() = default;
  explicit Side(BarSpan unsorted);

  std::vector<Pair> bars;
  std::vector<BarIndex> rows;
  BarTree tree{{}};
};

/// Makes `partners`, which has no edge longer than `radius`, a cover. If there is none, it returns a larger
/// radius below which there is none either, and leaves a partial one.
std::optional<double> cover(const Side& from, const Side& to, double radius, Partners& partners);

}  // namespace rkpd
