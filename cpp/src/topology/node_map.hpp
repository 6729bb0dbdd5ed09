#pragma once

#include <vector>

#include "topology/lattice.hpp"

namespace rkpd::topology {

/// A value for each node. Only the tiles that are touched take memory or time.
template <class T>
class NodeMap {
 public:
  NodeMap(const Lattice& lattice, T initial)
      : lattice_(lattice), initial_(initial), tiles_(lattice.tiles()) {}

  T& operator[](Cell node) {
    std::vector<T>& tile = tiles_[lattice_.tile(node)];
    if (tile.empty()) tile.assign(lattice_.tile_nodes(), initial_);
    return tile[node & (lattice_.tile_nodes() - 1)];
  }

 private:
  const Lattice& lattice_;
  T initial_;
  std::vector<std::vector<T>> tiles_;
};

}  // namespace rkpd::topology
