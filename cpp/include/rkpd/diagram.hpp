#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace rkpd {

/// The two ends of a bar: (birth, death) in a sublevel diagram, (death, birth) in a superlevel one.
struct Pair {
  double low;
  double high;

  double persistence() const { return high - low; }
  bool operator==(const Pair&) const = default;
};

class Diagram {
 public:
  /// `pairs[k]` holds dimension k, in any order. Bars of length zero are dropped.
  Diagram(std::vector<std::vector<Pair>> pairs, bool superlevel);

  /// Most persistent first.
  std::span<const Pair> operator[](std::size_t dim) const { return pairs_.at(dim); }
  /// The dimensions held are 0 to dims() - 1.
  std::size_t dims() const { return pairs_.size(); }
  bool superlevel() const { return superlevel_; }

 private:
  std::vector<std::vector<Pair>> pairs_;
  bool superlevel_;
};

}  // namespace rkpd
