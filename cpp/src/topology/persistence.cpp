#include "topology/persistence.hpp"

#include <algorithm>

#include "support/checks.hpp"
#include "support/parallel.hpp"
#include "topology/pairing.hpp"

namespace rkpd {
namespace topology {
namespace {

Bars read_bars(const Gradient& gradient, const Buffer<Id>& killers, std::size_t k, const Reading& reading) {
  Bars bars{large_vector<Pair>(killers.size()), large_vector<Diagram::Origin>(killers.size())};
  std::size_t count = 0;
  for (Id cell = 0; cell < killers.size(); ++cell) {
    const Id killer = killers[cell];
    if (killer == kKills) continue;
    const double birth = gradient.heights[k][cell];
    const double death = killer == kNoCell ? reading.end : gradient.heights[k + 1][killer];
    if (birth == death || death - birth < reading.shortest) continue;
    // Subtracting from 0 never gives -0.
    bars.pairs[count] = reading.sign > 0 ? Pair{birth, death} : Pair{0 - death, 0 - birth};
    bars.origins[count++] = {cell, killer};
  }
  bars.pairs.resize(count);
  bars.origins.resize(count);
  return bars;
}

Reading reading_of(const Field& field) {
  if (field.is_density) return {.sign = -1, .end = 0, .shortest = field.error};
  return {.shortest = field.error};
}

}  // namespace

Persistence::Persistence(const Filtration& filtration, std::size_t max_dim, const Reading& reading)
    : bars(max_dim + 1), lattice(filtration.shared_lattice()) {
  const Stage stage("computing persistence");
  Gradient gradient(filtration);
  const PerDimension<Id> killers = pair_cells(gradient, max_dim);
  const std::size_t dims = std::min(max_dim + 1, lattice->dim());
  parallel_for(dims, killers[1].size() > 4096 ? 1 : dims, [&](std::size_t begin, std::size_t end) {
    for (std::size_t k = begin; k < end; ++k) bars[k] = read_bars(gradient, killers[k], k, reading);
  });
  cells = std::move(gradient.cells);
}

Persistence::Persistence(const Field& field, std::size_t max_dim)
    : Persistence(Filtration(field), max_dim, reading_of(field)) {}

Diagram make_diagram(std::vector<Bars> bars, bool superlevel, std::shared_ptr<const DiagramSource> source) {
  std::vector<std::vector<Pair>> pairs;
  std::vector<std::vector<Diagram::Origin>> origins;
  for (Bars& part : bars) {
    pairs.push_back(std::move(part.pairs));
    if (source) origins.push_back(std::move(part.origins));
  }
  return {std::move(pairs), superlevel, std::move(origins), std::move(source)};
}

std::size_t checked_max_dim(std::optional<int> max_dim, std::size_t dim) {
  if (!max_dim) return dim - 1;
  require(*max_dim >= 0 && *max_dim < static_cast<int>(kMaxGridDim), "max_dim is ", *max_dim,
          "; it must be from 0 to ", kMaxGridDim - 1, ", or left out for every dimension");
  return *max_dim;
}

}  // namespace topology

Diagram field_diagram(const Field& field, std::optional<int> max_dim) {
  topology::Persistence persistence(field, topology::checked_max_dim(max_dim, field.dim));
  return topology::make_diagram(std::move(persistence.bars), field.is_density, nullptr);
}

}  // namespace rkpd
