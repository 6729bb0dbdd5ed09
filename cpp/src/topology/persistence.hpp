#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "rkpd/diagram.hpp"
#include "support/field.hpp"
#include "topology/bars.hpp"
#include "topology/gradient.hpp"

namespace rkpd {
namespace topology {

/// How heights become the values of a diagram.
struct Reading {
  double sign = 1;
  double end = std::numeric_limits<double>::infinity();  ///< The height at which surviving classes die.
  double shortest = 0;                                   ///< Shorter bars get length zero.
  double coarse_above = std::numeric_limits<double>::infinity();  ///< As in `Field`.
};

/// The sublevel bars of a filtration, and the critical cells that their origins refer to.
struct Persistence {
  Persistence(const Filtration& filtration, std::size_t max_dim, const Reading& reading, Ties ties);
  Persistence(const Field& field, std::size_t max_dim);

  std::vector<Bars> bars;  ///< Dimensions 0 to `max_dim`, each in no order.
  std::shared_ptr<const Lattice> lattice;
  PerDimension<CriticalCell> cells;
};

/// The highest dimension to compute: `max_dim` if given, else the highest that `dim` axes can have.
std::size_t checked_max_dim(std::optional<int> max_dim, std::size_t dim);

}  // namespace topology

/// The diagram of a field's own values: superlevel for a density, else sublevel. It has no source.
Diagram field_diagram(const Field& field);

}  // namespace rkpd
