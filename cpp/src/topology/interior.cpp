#include "topology/interior.hpp"

#include <algorithm>
#include <cmath>

#include "support/parallel.hpp"

namespace rkpd::topology {
namespace {

// The work for a cycle of any size: about a millisecond.
constexpr std::size_t kMaxChords = 256;
constexpr std::size_t kMaxLandmarks = 512;
constexpr std::array kFractions{0.5, 0.3, 0.7, 0.15, 0.85};

using Chord = std::array<Cell, 2>;

struct Chords {
  std::vector<Chord> ends;
  std::int64_t total_length = 0;
};

// Seen along all other axes, a line along `axis` goes in and out of the cycle at each cell that spans
// `across`.
Chords chords_along(const Lattice& lattice, std::span<const Cell> cycle, Axes across, unsigned axis) {
  struct Crossing {
    Index line;
    std::int64_t along;
    Cell cell;
    auto operator<=>(const Crossing&) const = default;
  };
  std::vector<Crossing> crossings;
  for (const Cell cell : cycle) {
    if (lattice.axes(cell) != across) continue;
    const Index index = lattice.index(cell);
    Index line{};
    for (std::size_t other = 0; other < kMaxGridDim; ++other)
      line[other] = across >> other & 1 ? index[other] : 0;
    crossings.push_back({line, index[axis], cell});
  }
  std::sort(crossings.begin(), crossings.end());
  Chords chords;
  for (std::size_t i = 0; i + 1 < crossings.size(); i += 2) {
    chords.ends.push_back({lattice.vertex(crossings[i].cell, 0), lattice.vertex(crossings[i + 1].cell, 0)});
    chords.total_length += crossings[i + 1].along - crossings[i].along;
  }
  return chords;
}

// The chords of the view in which the cycle encloses the most.
std::vector<Chord> widest_chords(const Lattice& lattice, std::size_t k, std::span<const Cell> cycle) {
  Chords widest;
  for (Axes view = 0; view < 1U << lattice.dim(); ++view) {
    if (std::popcount(view) != static_cast<int>(k) + 1) continue;
    checkpoint();
    const unsigned axis = std::countr_zero(view);
    Chords chords = chords_along(lattice, cycle, view ^ 1U << axis, axis);
    if (widest.ends.empty() || chords.total_length > widest.total_length) widest = std::move(chords);
  }
  return widest.ends;
}

template <class T>
std::vector<T> thinned(std::span<const T> items, std::size_t most) {
  std::vector<T> kept(std::min(items.size(), most));
  for (std::size_t i = 0; i < kept.size(); ++i)
    kept[i] = items[(2 * i + 1) * items.size() / (2 * kept.size())];
  return kept;
}

double clearance(const Index& index, std::span<const Index> landmarks) {
  double least = std::numeric_limits<double>::infinity();
  for (const Index& landmark : landmarks) {
    double squared = 0;
    for (std::size_t axis = 0; axis < kMaxGridDim; ++axis)
      squared += std::pow(index[axis] - landmark[axis], 2);
    least = std::min(least, squared);
  }
  return least;
}

}  // namespace

Location interior_point(const LatticeSource& source, std::size_t k, std::span<const Cell> cycle) {
  const Lattice& lattice = source.lattice();
  const Filtration& filtration = source.terrain().filtration;
  std::vector<Index> landmarks;
  for (const Cell cell : thinned(cycle, kMaxLandmarks)) landmarks.push_back(lattice.index(cell));

  std::pair<bool, double> best{false, -1};
  Location point{};
  source.place(lattice.vertex(cycle.front(), 0), point.data());
  for (const Chord& chord : thinned<Chord>(widest_chords(lattice, k, cycle), kMaxChords)) {
    const Index from = lattice.index(chord[0]), to = lattice.index(chord[1]);
    for (const double fraction : kFractions) {
      Index index;
      for (std::size_t axis = 0; axis < kMaxGridDim; ++axis)
        index[axis] = from[axis] + std::llround(fraction * (to[axis] - from[axis]));
      const std::pair score(filtration.height(lattice.node_at(index)) > filtration.ceiling(),
                            clearance(index, landmarks));
      if (score <= best) continue;
      best = score;
      Location start{}, end{};
      source.place(chord[0], start.data());
      source.place(chord[1], end.data());
      for (std::size_t axis = 0; axis < kMaxGridDim; ++axis)
        point[axis] = std::lerp(start[axis], end[axis], fraction);
    }
  }
  return point;
}

}  // namespace rkpd::topology
