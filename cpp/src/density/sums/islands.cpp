#include "density/sums/islands.hpp"

#include "support/arrays.hpp"

namespace rkpd {
namespace {

// Moves the rows below the empty slab nearest the middle to the front, and counts them: 0 if there is no such
// slab. With more slabs than rows, there always is one.
std::size_t split(Points points, std::span<Row> rows, std::size_t axis, const Box& box, double gap) {
  const auto slabs = static_cast<std::size_t>(std::min(box.side(axis) / gap, rows.size() + 1.0));
  if (slabs < 3) return 0;
  const auto slab_of = [&](Row row) {
    return std::min(slabs - 1,
                    static_cast<std::size_t>((points[row][axis] - box.low[axis]) / box.side(axis) * slabs));
  };
  std::vector<bool> filled(slabs);
  for (const Row row : rows) filled[slab_of(row)] = true;
  for (std::size_t i = 0; i < slabs; ++i) {
    const std::size_t slab = i % 2 == 0 ? slabs / 2 + i / 2 : slabs / 2 - i / 2 - 1;
    if (filled[slab]) continue;
    return std::partition(rows.begin(), rows.end(), [&](Row row) { return slab_of(row) < slab; }) -
           rows.begin();
  }
  return 0;
}

Island island_of(Points points, std::span<const Row> rows, const Box& box) {
  Island island{points.dim, box.low, Buffer<double>(rows.size() * points.dim), Buffer<Row>(rows.size())};
  for_each_index(rows.size(), [&](std::size_t i) {
    for (std::size_t axis = 0; axis < points.dim; ++axis)
      island.coordinates[i * points.dim + axis] = points[rows[i]][axis] - box.low[axis];
    island.rows[i] = rows[i];
  });
  return island;
}

}  // namespace

std::vector<Island> find_islands(Points points, std::span<const double> weights, double gap, double extent) {
  Buffer<Row> rows(points.size());
  std::size_t kept = 0;
  for (std::size_t row = 0; row < points.size(); ++row) {
    rows[kept] = static_cast<Row>(row);
    kept += weights.empty() || weights[row] > 0;
  }
  std::vector<Island> islands;
  for (std::vector<std::span<Row>> pending{std::span(rows).first(kept)}; !pending.empty(); checkpoint()) {
    const std::span<Row> group = pending.back();
    pending.pop_back();
    const Box box = bounds(points.dim, group, [&](Row row, std::size_t axis) { return points[row][axis]; });
    std::size_t below = 0;
    for (std::size_t axis = 0; axis < points.dim && below == 0; ++axis) {
      if (box.side(axis) > extent) below = split(points, group, axis, box, gap);
    }
    if (below == 0) {
      islands.push_back(island_of(points, group, box));
    } else {
      pending.push_back(group.subspan(below));
      pending.push_back(group.first(below));
    }
  }
  return islands;
}

}  // namespace rkpd
