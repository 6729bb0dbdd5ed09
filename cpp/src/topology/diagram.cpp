#include "rkpd/diagram.hpp"

#include <algorithm>

#include "support/checks.hpp"

namespace rkpd {

Diagram::Diagram(std::vector<std::vector<Pair>> pairs, bool superlevel)
    : pairs_(std::move(pairs)), superlevel_(superlevel) {
  for (std::vector<Pair>& bars : pairs_) {
    for (const Pair& bar : bars) {
      require(bar.low <= bar.high, "a bar is (", bar.low, ", ", bar.high,
              "); rows must be (low, high), without NaN");
    }
    std::erase_if(bars, [](Pair bar) { return bar.low == bar.high; });
    std::stable_sort(bars.begin(), bars.end(),
                     [](Pair a, Pair b) { return a.persistence() > b.persistence(); });
  }
}

}  // namespace rkpd
