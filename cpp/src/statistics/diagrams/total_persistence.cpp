#include <algorithm>
#include <cmath>

#include "rkpd/distances.hpp"
#include "statistics/diagrams/batch.hpp"
#include "support/checks.hpp"

namespace rkpd {

double total_persistence(DiagramView diagram, Dimension dim, double p) {
  check_positive(p, "p");
  double total = 0;
  for (const std::size_t k : check_batch({diagram}, dim).dims) {
    for (const Pair bar : diagram[k]) total += is_finite(bar) ? std::pow(bar.persistence(), p) : 0;
  }
  require(std::isfinite(total), "the total persistence overflows at p = ", p,
          "; normalize the diagram first");
  return total;
}

Diagram normalize(const Diagram& diagram, Dimension dim) {
  double longest = 0;
  for (const std::size_t k : check_batch({diagram}, dim).dims) {
    for (const Pair bar : diagram[k]) longest = std::max(longest, is_finite(bar) ? bar.persistence() : 0);
  }
  if (longest == 0) return diagram;
  std::vector<std::vector<Pair>> pairs(diagram.dims());
  for (std::size_t k = 0; k < pairs.size(); ++k) {
    for (const Pair bar : diagram[k]) {
      const Pair scaled{bar.low / longest, bar.high / longest};
      require(
          std::isinf(scaled.low) == std::isinf(bar.low) && std::isinf(scaled.high) == std::isinf(bar.high),
          "the bar (", bar.low, ", ", bar.high, ") overflows when divided by ", longest, "; drop it first");
      pairs[k].push_back(scaled);
    }
  }
  return {pairs, diagram.superlevel()};
}

}  // namespace rkpd
