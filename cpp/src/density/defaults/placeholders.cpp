#include "density/defaults/placeholders.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "support/arrays.hpp"

namespace rkpd {
namespace {

// So many distinct values at either end of a column may be placeholders. A far cluster has more.
constexpr std::size_t kSuspects = 3;
// A column with under twice this many distinct values holds categories, or too little to judge by.
constexpr std::size_t kEndValues = 8;
// In widths of the cloud: how far out one value of a row must lie, or each of two, as in (-999, -999) among
// longitudes and latitudes.
constexpr double kFarAlone = 10, kFarTogether = 2;

// A code lies this share of its overhang from any other value, as the steps of a rounded far cluster do not.
constexpr double kIsolation = 0.05;
// In widths of the cloud: so far out, any repeated value is a code, such as the largest float.
constexpr double kFillValue = 1e6;

// Such as -99, 8888 and -999.9, also from single precision. By its place alone, a code cannot be told from a
// count of 0, a saturated reading or a wall, and losing those would be worse than keeping a code.
bool looks_like_a_code(double value) {
  const double size = std::abs(value), power = std::pow(10, std::ceil(std::log10(size)));
  for (const double digit : {7, 8, 9}) {
    for (const double last : {1.0, 0.1, 0.01}) {
      if (power >= 100 && std::abs(digit * (power - last) / 9 - size) < last / 10) return true;
    }
  }
  return false;
}

// The least distinct values of a column, rising, and the mass of the rows that hold each.
class End {
 public:
  End() { values_.fill(std::numeric_limits<double>::infinity()); }

  void add(double value, double mass) {
    if (value > values_.back()) return;
    const std::size_t rank = std::ranges::lower_bound(values_, value) - values_.begin();
    if (values_[rank] != value) {
      std::shift_right(values_.begin() + rank, values_.end(), 1);
      std::shift_right(masses_.begin() + rank, masses_.end(), 1);
      values_[rank] = value;
      masses_[rank] = 0;
    }
    masses_[rank] += mass;
  }

  void add(const End& other) {
    for (std::size_t rank = 0; rank < kEndValues; ++rank) add(other.values_[rank], other.masses_[rank]);
  }

  double operator[](std::size_t rank) const { return values_[rank]; }

  /// How far this value lies beyond those that are above suspicion, if it is repeated and isolated, and else
  /// 0.
  double overhang(double value) const {
    for (std::size_t rank = 0; rank < kSuspects; ++rank) {
      if (values_[rank] != value || masses_[rank] <= 1) continue;
      const double beyond = values_[kSuspects] - value;
      const double gap = std::min(values_[rank + 1] - value, rank > 0 ? value - values_[rank - 1] : beyond);
      return gap > kIsolation * beyond ? beyond : 0;
    }
    return 0;
  }

 private:
  std::array<double, kEndValues> values_{}, masses_{};
};

struct Column {
  End low, high;  // The latter holds negated values.

  bool continuous() const { return low[kEndValues - 1] < -high[kEndValues - 1]; }
  double width() const { return continuous() ? -high[kSuspects] - low[kSuspects] : 0; }
  double overhang(double value) const {
    return continuous() ? std::max(low.overhang(value), high.overhang(-value)) : 0;
  }
  double largest_overhang() const {
    double most = 0;
    for (std::size_t rank = 0; rank < kSuspects; ++rank)
      most = std::max({most, overhang(low[rank]), overhang(-high[rank])});
    return most;
  }
};

std::vector<Column> column_ends(Points points, std::span<const double> mass) {
  auto parts = parallel_map(points.size(), kCheapGrain, [&](std::size_t begin, std::size_t end) {
    std::vector<Column> columns(points.dim);
    for (std::size_t i = begin; i < end; ++i) {
      const double own = mass.empty() ? 1 : mass[i];
      for (std::size_t j = 0; j < points.dim && own > 0; ++j) {
        columns[j].low.add(points[i][j], own);
        columns[j].high.add(-points[i][j], own);
      }
    }
    return columns;
  });
  std::vector<Column> columns(points.dim);
  for (const std::vector<Column>& part : parts) {
    for (std::size_t j = 0; j < points.dim; ++j) {
      columns[j].low.add(part[j].low);
      columns[j].high.add(part[j].high);
    }
  }
  return columns;
}

}  // namespace

std::vector<double> without_placeholders(Points points, std::span<const double> mass) {
  const std::vector<Column> columns = column_ends(points, mass);
  const double width = std::ranges::max_element(columns, {}, &Column::width)->width();
  std::vector<double> kept(mass.begin(), mass.end());
  if (std::ranges::none_of(columns,
                           [&](const Column& c) { return c.largest_overhang() > kFarTogether * width; }))
    return kept;

  kept.resize(points.size(), 1);
  for_each_index(points.size(), [&](std::size_t i) {
    int signs = 0;
    for (std::size_t j = 0; j < points.dim; ++j) {
      const double overhang = columns[j].overhang(points[i][j]);
      if (overhang == 0 || (overhang < kFillValue * width && !looks_like_a_code(points[i][j]))) continue;
      signs += (overhang > kFarTogether * width) + (overhang > kFarAlone * width);
    }
    if (signs >= 2) kept[i] = 0;
  });
  // In many columns, every row may lack some value.
  return largest(kept) > 0 ? kept : std::vector<double>(mass.begin(), mass.end());
}

}  // namespace rkpd
