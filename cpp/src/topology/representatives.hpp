#pragma once

#include <array>
#include <span>
#include <unordered_map>
#include <vector>

#include "topology/bars.hpp"
#include "topology/flow.hpp"
#include "topology/terrain.hpp"

namespace rkpd::topology {

/// Cycles of the bars, from the reduced boundary matrix of the critical cells. The pairs are known, so only
/// the columns that a bar depends on are reduced, and each only once.
class Representatives {
 public:
  explicit Representatives(const Terrain& terrain)
      : gradient_(terrain.gradient), killers_(terrain.killers), flow_(terrain.gradient) {}

  /// The k-cells of a cycle that is born and dies with the bar, in ascending order.
  std::vector<Cell> cycle(std::size_t k, Origin origin);
  /// Whether a cycle of k-cells is born and dies with the bar.
  bool represents(std::size_t k, Origin origin, std::span<const Cell> cycle);

 private:
  class Chain;

  struct Reduced {
    std::vector<Id> boundary;
    std::vector<Id> added;  ///< The reduced columns that went into it.
  };

  const Reduced& reduced(std::size_t k, Id cell);
  std::vector<Id> closed_chain(std::size_t k, Id cell);

  const Gradient& gradient_;
  const PerDimension<Id>& killers_;
  Flow flow_;
  std::array<std::unordered_map<Id, Reduced>, kMaxGridDim + 1> reduced_;
};

}  // namespace rkpd::topology
