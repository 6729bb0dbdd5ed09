#include "topology/persistence.hpp"

#include <algorithm>

#include "support/checks.hpp"
#include "support/parallel.hpp"
#include "topology/pairing.hpp"

namespace rkpd {
namespace topology {
namespace {

Bars read_bars(const Gradient& gradient, const Buffer<Id>& killers, std::size_t k, const Reading& reading) {
  std::vector<std::size_t> starts =
      parallel_map(killers.size(), kCheapGrain, [&](std::size_t begin, std::size_t end) {
        return end - begin - std::count(killers.begin() + begin, killers.begin() + end, kKills);
      });
  starts.push_back(0);
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), std::size_t{0});
  Bars bars{Buffer<Pair>(starts.back()), Buffer<Origin>(starts.back())};
  parallel_for(killers.size(), kCheapGrain, [&](std::size_t begin, std::size_t) {
    const std::size_t first = starts[begin / kCheapGrain], last = starts[begin / kCheapGrain + 1];
    for (std::size_t cell = begin, bar = first; bar < last; bar += killers[cell++] != kKills)
      bars.origins[bar] = {static_cast<Id>(cell), killers[cell]};
    for (std::size_t bar = first; bar < last; ++bar) {
      const Origin origin = bars.origins[bar];
      const double birth = gradient.heights[k][origin.birth];
      double death = origin.death == kNoCell ? reading.end : gradient.heights[k + 1][origin.death];
      if (death - birth < std::max(reading.shortest, (birth - reading.coarse_above) / 10)) death = birth;
      bars.pairs[bar] = pair_of(birth, death, reading.sign);
    }
  });
  return bars;
}

Reading reading_of(const Field& field) {
  if (field.is_density) return {.sign = -1, .end = 0, .shortest = field.error};
  return {.shortest = field.error, .coarse_above = field.coarse_above};
}

}  // namespace

Persistence::Persistence(const Filtration& filtration, std::size_t max_dim, const Reading& reading, Ties ties)
    : bars(max_dim + 1), lattice(filtration.shared_lattice()) {
  const Stage stage("computing persistence");
  Gradient gradient(filtration, ties);
  const PerDimension<Id> killers = pair_cells(gradient, max_dim);
  const std::size_t dims = std::min(max_dim + 1, lattice->dim());
  for (std::size_t k = 0; k < dims; ++k) bars[k] = read_bars(gradient, killers[k], k, reading);
  cells = std::move(gradient.cells);
}

Persistence::Persistence(const Field& field, std::size_t max_dim)
    : Persistence(Filtration(field), max_dim, reading_of(field), Ties::in_order) {}

std::size_t checked_max_dim(std::optional<int> max_dim, std::size_t dim) {
  if (!max_dim) return dim - 1;
  require(*max_dim >= 0 && *max_dim < static_cast<int>(kMaxGridDim), "max_dim is ", *max_dim,
          "; it must be from 0 to ", kMaxGridDim - 1, ", or left out for every dimension");
  return *max_dim;
}

}  // namespace topology

Diagram field_diagram(const Field& field) {
  topology::Persistence persistence(field, field.dim - 1);
  return make_diagram({std::move(persistence.bars), field.is_density});
}

}  // namespace rkpd
