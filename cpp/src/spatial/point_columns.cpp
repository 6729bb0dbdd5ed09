#include "spatial/point_columns.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include "support/memory.hpp"
#include "support/parallel.hpp"

namespace rkpd {

// A chunk stays in the cache through all the passes of a cut.
std::size_t PointColumns::chunk_size() const { return std::max<std::size_t>(8192 / dim_, 256); }

template <class Action>
void PointColumns::for_each_column(const Action& action) const {
  for (std::size_t j = 0; j < dim_; ++j) action(axis(j));
  action(rows_);
}

void PointColumns::bound(Run run, double* box) const {
  if (run.size() > 0) return kernels_.bound(axes_ + run.begin, stride_, dim_, run.size(), box);
  std::fill_n(box, dim_, HUGE_VAL);
  std::fill_n(box + dim_, dim_, -HUGE_VAL);
}

void PointColumns::widen(double* box, const double* other) const {
  for (std::size_t j = 0; j < dim_; ++j) {
    box[j] = std::min(box[j], other[j]);
    box[dim_ + j] = std::max(box[dim_ + j], other[dim_ + j]);
  }
}

std::vector<double> PointColumns::load(Points points) const {
  auto boxes = parallel_map(points.size(), 4 * chunk_size(), [&](Row begin, Row end) {
    std::iota(rows_ + begin, rows_ + end, begin);
    for (std::size_t j = 0; j < dim_; ++j) {
      for (std::size_t row = begin; row < end; ++row) axis(j)[row] = points[row][j];
    }
    std::vector<double> box(2 * dim_);
    bound({begin, end}, box.data());
    return box;
  });
  for (const std::vector<double>& box : boxes) widen(boxes[0].data(), box.data());
  return boxes[0];
}

// Misplaced points are listed in blocks and then swapped, since a branch for each would be a coin toss.
Row PointColumns::cut_at_value(Run run, std::size_t j, double value, double* boxes) const {
  constexpr std::size_t kBlock = 256;
  const double* key = axis(j);
  const Row middle = run.begin + kernels_.count_below(key + run.begin, run.size(), value);
  std::array<Row, kBlock> too_high, too_low;
  for (std::size_t left = run.begin, right = middle; left < middle;) {
    std::size_t count = 0;
    for (const std::size_t stop = std::min<std::size_t>(middle, left + kBlock); left < stop; ++left) {
      too_high[count] = left;
      count += key[left] >= value;
    }
    for (std::size_t found = 0; found < count; ++right) {
      too_low[found] = right;
      found += key[right] < value;
    }
    for_each_column([&](auto* values) {
      for (std::size_t i = 0; i < count; ++i) std::swap(values[too_high[i]], values[too_low[i]]);
    });
  }
  bound({run.begin, middle}, boxes);
  bound({middle, run.end}, boxes + 2 * dim_);
  return middle;
}

// Each chunk is cut alone. The points that are then on the wrong side form long runs, which change places.
Row PointColumns::cut_at_value_in_parallel(Run run, std::size_t j, double value, double* boxes) const {
  struct Chunk {
    Row begin, middle, end;
    std::vector<double> boxes;
  };
  const auto chunks = parallel_map(run.size(), chunk_size(), [&](Row begin, Row end) {
    Chunk chunk{run.begin + begin, 0, run.begin + end, std::vector<double>(4 * dim_)};
    chunk.middle = cut_at_value({chunk.begin, chunk.end}, j, value, chunk.boxes.data());
    return chunk;
  });
  Row middle = run.begin;
  std::ranges::copy(chunks[0].boxes, boxes);
  for (const Chunk& chunk : chunks) {
    middle += chunk.middle - chunk.begin;
    widen(boxes, &chunk.boxes[0]);
    widen(boxes + 2 * dim_, &chunk.boxes[2 * dim_]);
  }
  std::vector<Run> too_high, too_low;
  for (const Chunk& chunk : chunks) {
    const Run high{chunk.middle, std::min(chunk.end, middle)},
        low{std::max(chunk.begin, middle), chunk.middle};
    if (high.begin < high.end) too_high.push_back(high);
    if (low.begin < low.end) too_low.push_back(low);
  }
  exchange(too_high, too_low);
  return middle;
}

// Swaps the points of two lists of runs, which are equal in total length, and uses the lists up.
void PointColumns::exchange(std::span<Run> first, std::span<Run> second) const {
  struct Swap {
    Row from, to, count;
  };
  std::vector<Swap> swaps;
  for (auto a = first.begin(), b = second.begin(); a != first.end();) {
    const Row count = std::min(a->size(), b->size());
    swaps.push_back({a->begin, b->begin, count});
    a->begin += count;
    b->begin += count;
    if (a->size() == 0) ++a;
    if (b->size() == 0) ++b;
  }
  parallel_for(swaps.size(), 4, [&](std::size_t begin, std::size_t end) {
    for (const Swap& swap : std::span(swaps).subspan(begin, end - begin)) {
      for_each_column([&](auto* values) {
        std::swap_ranges(values + swap.from, values + swap.from + swap.count, values + swap.to);
      });
    }
  });
}

void PointColumns::cut_at_median(Run run, std::size_t j, double* boxes) const {
  Buffer<std::pair<double, Row>> order(run.size());
  for (Row i = run.begin; i < run.end; ++i) order[i - run.begin] = {axis(j)[i], i};
  std::size_t comparisons = 0;
  std::nth_element(order.begin(), order.begin() + run.size() / 2, order.end(), [&](auto a, auto b) {
    if (++comparisons % kCheapGrain == 0) checkpoint();
    // The other axes break ties.
    for (std::size_t next = 0; a.first == b.first && next < dim_; ++next) {
      a.first = axis(next)[a.second];
      b.first = axis(next)[b.second];
    }
    return a.first < b.first;
  });
  for_each_column([&](auto* values) {
    checkpoint();
    for (auto& [value, position] : order) value = values[position];
    for (Row i = run.begin; i < run.end; ++i) values[i] = order[i - run.begin].first;
  });
  bound({run.begin, run.middle()}, boxes);
  bound({run.middle(), run.end}, boxes + 2 * dim_);
}

}  // namespace rkpd
