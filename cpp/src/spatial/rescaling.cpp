#include "spatial/rescaling.hpp"

#include <algorithm>
#include <cmath>

#include "support/parallel.hpp"

namespace rkpd {
namespace {

// Values between these are exact to rounding.
constexpr double kSmallValue = 0x1p-480, kLargeValue = 0x1p480;
constexpr double kZoom = 0x1p600;
// The rim holds at least 1e-12 of a ball's weight, so a small value means a radius below 2^-460. A coordinate
// of this size or more is 2^-453 from the next double, and is therefore the same throughout such a ball.
constexpr double kCoarse = 0x1p-400;

bool is_coarse(double coordinate) { return std::abs(coordinate) >= kCoarse; }
bool is_fine(double coordinate) { return coordinate != 0 && !is_coarse(coordinate); }

bool is_extreme(double value, Extreme extreme) {
  return extreme == Extreme::small ? value < kSmallValue : value > kLargeValue;
}

bool has_extreme(std::span<const double> values, Extreme extreme) {
  return 0 < parallel_sum(values.size(), kCheapGrain, [&](std::size_t begin, std::size_t end) {
           const auto test = [&](double value) { return is_extreme(value, extreme); };
           return static_cast<double>(std::count_if(values.begin() + begin, values.begin() + end, test));
         });
}

void collect_queries(const KdTree& tree, const Queries& queries, std::span<const double> values,
                     Extreme extreme, Rescaled& problem) {
  // Where no coordinate is fine, a small value is a true 0.
  const bool all_in_doubt = extreme == Extreme::large ||
                            std::any_of(tree.axis(0), tree.axis(0) + tree.dim() * tree.stride(), is_fine);
  Packets packets(tree.dim());
  for (const Queries::Block& block : queries.blocks(kCheapGrain / tree.dim() + 1)) {
    checkpoint();
    packets.load(queries, block);
    for (std::size_t i = 0; i < packets.size(); ++i) {
      if (!is_extreme(values[packets.index(i)], extreme)) continue;
      const std::span<const double> query = packets.query(i);
      if (!all_in_doubt && std::ranges::none_of(query, is_fine)) continue;
      problem.queries.insert(problem.queries.end(), query.begin(), query.end());
      problem.indices.push_back(packets.index(i));
    }
  }
}

// Enlarges one axis. Coarse coordinates would overflow, but it matters only which of them equal a query's.
// So they become their rank among the queries' own, in steps that are longer than any small ball.
class AxisZoom {
 public:
  AxisZoom(Points queries, std::size_t axis) {
    for (std::size_t row = 0; row < queries.size(); ++row) {
      if (is_coarse(queries[row][axis])) coarse_.push_back(queries[row][axis]);
    }
    std::ranges::sort(coarse_);
  }

  double operator()(double coordinate) const {
    if (!is_coarse(coordinate)) return coordinate * kZoom;
    const auto next = std::ranges::lower_bound(coarse_, coordinate);
    const bool equal = next != coarse_.end() && *next == coordinate;
    return (2.0 + 2 * (next - coarse_.begin()) + equal) * (kCoarse * kZoom);
  }

 private:
  std::vector<double> coarse_;
};

template <class Map>
void map_axis(const KdTree& tree, std::size_t j, const Map& map, Rescaled& problem) {
  const std::size_t dim = tree.dim();
  parallel_for(tree.size(), kCheapGrain, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) problem.points[tree.rows()[i] * dim + j] = map(tree.axis(j)[i]);
  });
  parallel_for(problem.indices.size(), kCheapGrain, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i)
      problem.queries[i * dim + j] = map(problem.queries[i * dim + j]);
  });
}

}  // namespace

Rescaled rescale(const KdTree& tree, const Queries& queries, std::span<const double> values,
                 Extreme extreme) {
  Rescaled problem;
  if (has_extreme(values, extreme)) collect_queries(tree, queries, values, extreme, problem);
  if (problem.indices.empty()) return problem;
  problem.factor = extreme == Extreme::small ? kZoom : 1 / kZoom;
  problem.points.resize(tree.size() * tree.dim());
  for (std::size_t j = 0; j < tree.dim(); ++j) {
    if (extreme == Extreme::small) {
      map_axis(tree, j, AxisZoom({problem.queries, tree.dim()}, j), problem);
    } else {
      map_axis(tree, j, [](double coordinate) { return coordinate / kZoom; }, problem);
    }
  }
  return problem;
}

}  // namespace rkpd
