#pragma once

#include <utility>

#include "topology/pairing.hpp"

namespace rkpd::topology {

/// A field with its gradient and pairs: what cycles and basins are read from.
struct Terrain {
  Terrain(Field values, std::size_t max_dim)
      : field(std::move(values)),
        filtration(field),
        gradient(filtration, Ties::in_order),
        killers(pair_cells(gradient, max_dim)) {}
  Terrain(const Terrain&) = delete;
  Terrain& operator=(const Terrain&) = delete;

  Field field;
  Filtration filtration;
  Gradient gradient;
  PerDimension<Id> killers;
};

}  // namespace rkpd::topology
