#pragma once

#include <memory>
#include <span>
#include <vector>

#include "rkpd/points.hpp"
#include "topology/lattice.hpp"

namespace rkpd::topology {

/// Where the nodes of a field's lattice lie in data coordinates.
class Placement {
 public:
  Placement(const Field& field, std::shared_ptr<const Lattice> lattice);

  void place(Cell node, double* location) const;
  /// For each point its nearest node, or a node of the empty tile if the field does not reach it.
  Buffer<Cell> nearest_nodes(Points points) const;

 private:
  Cell nearest_in_tile(const double* point, std::size_t tile) const;

  std::shared_ptr<const Lattice> lattice_;
  bool is_tiled_;
  std::array<std::vector<double>, kMaxGridDim> offsets_;
  std::vector<Location> lowers_;
};

}  // namespace rkpd::topology
