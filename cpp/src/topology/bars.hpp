#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "rkpd/diagram.hpp"
#include "support/memory.hpp"

namespace rkpd {

class DiagramSource;

/// A bar's two critical cells, as its source numbers them.
struct Origin {
  std::uint32_t birth;
  std::uint32_t death;
};

/// The bars of one dimension.
struct Bars {
  Buffer<Pair> pairs;
  Buffer<Origin> origins;  ///< One for each pair, in a diagram that has a source.
};

/// The bar between two times, which are values times `sign`.
inline Pair pair_of(double earlier, double later, double sign) {
  // Neither adding 0 nor subtracting from it gives -0.
  return sign > 0 ? Pair{earlier + 0, later + 0} : Pair{0 - later, 0 - earlier};
}

struct Diagram::Contents {
  std::vector<Bars> bars;
  bool superlevel = false;
  std::shared_ptr<const DiagramSource> source{};
  bool is_selection = false;
};

/// Checks and sorts the bars, and drops those of length zero.
Diagram make_diagram(Diagram::Contents contents);

}  // namespace rkpd
