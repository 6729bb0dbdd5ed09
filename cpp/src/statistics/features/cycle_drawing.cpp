#include "statistics/features/cycle_drawing.hpp"

#include <bit>
#include <unordered_map>

#include "statistics/features/filter_source.hpp"
#include "support/parallel.hpp"
#include "topology/loops.hpp"

namespace rkpd {
namespace {

using namespace topology;

struct Mesh {
  std::vector<Cell> nodes;
  std::vector<std::int64_t> faces;
};

// An array's loop keeps to the edges of its pixels. A filter function has no such grid of its own.
Mesh polyline(const LatticeSource& source, const std::vector<Cell>& edges) {
  Mesh mesh{loop_nodes(source.terrain().gradient.lattice(), edges), {}};
  if (dynamic_cast<const FilterSource*>(&source))
    mesh.nodes = cut_corners(source.terrain().filtration, mesh.nodes);
  const std::int64_t count = std::ssize(mesh.nodes) - 1;
  for (std::int64_t i = 0; i < count; ++i) mesh.faces.insert(mesh.faces.end(), {i, (i + 1) % count});
  return mesh;
}

// The corner that a cell's n-th vertex has. A Gray code takes the corners of a square in cyclic order.
Axes nth_corner(Axes axes, unsigned n) {
  Axes corner = 0;
  for (unsigned code = n ^ n >> 1; axes != 0; axes &= axes - 1, code >>= 1)
    corner |= (code & 1) << std::countr_zero(axes);
  return corner;
}

Mesh surface(const Lattice& lattice, std::size_t dim, const std::vector<Cell>& cells) {
  Mesh mesh;
  std::unordered_map<Cell, std::int64_t> numbers;
  for (const Cell cell : cells) {
    if (mesh.faces.size() % kCheapGrain == 0) checkpoint();
    for (unsigned n = 0; n < 1U << dim; ++n) {
      const Cell node = lattice.vertex(cell, nth_corner(lattice.axes(cell), n));
      const auto [entry, is_new] = numbers.emplace(node, mesh.nodes.size());
      if (is_new) mesh.nodes.push_back(node);
      mesh.faces.push_back(entry->second);
    }
  }
  return mesh;
}

}  // namespace

Cycle draw_cycle(const LatticeSource& source, std::size_t dim, Origin origin) {
  const LatticeSource::Turn turn(source);
  const std::vector<Cell> cells = source.cycle(dim, origin);
  Mesh mesh = dim == 1 ? polyline(source, cells) : surface(source.terrain().gradient.lattice(), dim, cells);
  std::vector<double> coordinates(mesh.nodes.size() * source.dim());
  for (std::size_t i = 0; i < mesh.nodes.size(); ++i)
    source.place(mesh.nodes[i], &coordinates[i * source.dim()]);
  return {{std::move(coordinates), source.dim()}, std::move(mesh.faces)};
}

}  // namespace rkpd
