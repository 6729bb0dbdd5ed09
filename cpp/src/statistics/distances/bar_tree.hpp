#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "statistics/diagrams/batch.hpp"

namespace rkpd {

using BarIndex = std::uint32_t;
inline constexpr BarIndex kNoBar = std::numeric_limits<BarIndex>::max();

/// Tree searches between checkpoints: about a millisecond.
inline constexpr std::size_t kSearchesPerCheckpoint = 4096;

inline double sup_distance(Pair a, Pair b) {
  return std::max(std::abs(a.low - b.low), std::abs(a.high - b.high));
}
inline double diagonal_distance(Pair bar) { return bar.persistence() / 2; }

struct NumberedBar {
  Pair bar;
  BarIndex row;
};

/// Orders bars as the leaves of a k-d tree: each aligned run of a power of two is compact in the plane.
void sort_spatially(std::span<NumberedBar> bars);

/// Finds the bar that minimises its distance from a query plus its price, among spatially sorted bars.
///
/// That sum is the largest of four linear forms, such as (low + price) - query.low. A node keeps the least
/// of each form below it. At zero prices that is the bounding box; at others it stays tight where a box
/// and a least price would not, as when the prices cancel the distance.
class BarTree {
 public:
  static constexpr std::size_t kFan = 8;
  static constexpr double kAbsent = std::numeric_limits<double>::infinity();
  using Lanes = std::array<double, kFan>;

  /// No prices means zeros. A bar priced kAbsent is never found.
  explicit BarTree(BarSpan bars, std::span<const double> prices = {});

  void remove(BarIndex index);

  /// Lower bounds on the sums under each child of a node, exact where the children are bars.
  Lanes bounds(std::size_t node, Pair query) const {
    const Node& forms = nodes_[node];
    Lanes result;
    for (std::size_t lane = 0; lane < kFan; ++lane) {
      result[lane] = std::max(std::max(forms[0][lane] - query.low, forms[1][lane] + query.low),
                              std::max(forms[2][lane] - query.high, forms[3][lane] + query.high));
    }
    return result;
  }

  std::size_t node_count() const { return nodes_.size(); }

  /// Calls visit(node, lane, first bar, number of bars) for each child of each node, given the bars in all.
  template <class Visit>
  void for_each_child(std::size_t bars, const Visit& visit) const {
    for (std::size_t level = 0, width = 1; level < first_node_.size(); ++level, width *= kFan) {
      for (std::size_t child = 0; child * width < bars; ++child) {
        visit(first_node_[level] + child / kFan, child % kFan, child * width,
              std::min(width, bars - child * width));
      }
    }
  }

  /// Calls `limit = visit(index, value)` on bars whose value is at most the limit, the promising first.
  /// `bounds_of(node)` bounds the values as `bounds` does. Returns the last limit.
  template <class BoundsOf, class Visit>
  double search(const BoundsOf& bounds_of, double limit, const Visit& visit) const {
    return descend(first_node_.size() - 1, 0, bounds_of, limit, visit);
  }

  /// The least sum, or `limit` if that is less.
  double least(Pair query, double limit) const;

  /// A bar whose sum is at most `radius`, or kNoBar.
  BarIndex any_within(Pair query, double radius) const;

  /// Of the bars within `radius`, the one whose `end` is least, or kNoBar. Prices must be zeros.
  BarIndex first_within(Pair query, double radius, double Pair::* end) const;

 private:
  using Node = std::array<Lanes, 4>;

  template <class BoundsOf, class Visit>
  double descend(std::size_t level, std::size_t index, const BoundsOf& bounds_of, double limit,
                 const Visit& visit) const {
    Lanes values = bounds_of(first_node_[level] + index);
    while (true) {
      std::size_t best = 0;
      double value = values[0];
      for (std::size_t lane = 1; lane < kFan; ++lane) {
        best = values[lane] < value ? lane : best;
        value = std::min(value, values[lane]);
      }
      if (!(value <= limit)) return limit;
      const std::size_t child = index * kFan + best;
      limit = level == 0 ? visit(static_cast<BarIndex>(child), value)
                         : descend(level - 1, child, bounds_of, limit, visit);
      values[best] = kAbsent;
    }
  }

  /// Writes a node's minima into its parent, and tells whether they changed.
  bool summarise(std::size_t level, std::size_t index);

  std::vector<Node> nodes_;
  std::vector<std::size_t> first_node_;  // Of each level, from the bars up to the root.
};

}  // namespace rkpd
