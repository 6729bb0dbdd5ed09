#pragma once

#include <cstddef>
#include <span>

#include "spatial/kd_tree.hpp"
#include "support/memory.hpp"
#include "support/parallel.hpp"

namespace rkpd {

/// Weighted points of a tree, by rising position. Weights may be negative.
struct Sources {
  std::span<const Row> positions;
  std::span<const double> weights;

  std::size_t size() const { return positions.size(); }
  Sources part(std::size_t begin, std::size_t end) const {
    return {positions.subspan(begin, end - begin), weights.subspan(begin, end - begin)};
  }
  /// How many lie before a position.
  std::size_t before(Row position) const {
    return std::lower_bound(positions.begin(), positions.end(), position) - positions.begin();
  }
};

class SourceList {
 public:
  /// Takes each position below `size` whose weight(position) is not zero.
  template <class Weight>
  Sources fill(std::size_t size, const Weight& weight) {
    positions_.resize(size);
    weights_.resize(size);
    const auto counts = parallel_map(size, kGrain, [&](std::size_t begin, std::size_t end) {
      std::size_t kept = begin;
      for (std::size_t i = begin; i < end; ++i) {
        const double value = weight(i);
        positions_[kept] = static_cast<Row>(i);
        weights_[kept] = value;
        kept += value != 0;
      }
      return kept - begin;
    });
    std::size_t total = 0;
    for (std::size_t chunk = 0; chunk < counts.size(); total += counts[chunk++]) {
      if (total == chunk * kGrain) continue;
      std::copy_n(&positions_[chunk * kGrain], counts[chunk], &positions_[total]);
      std::copy_n(&weights_[chunk * kGrain], counts[chunk], &weights_[total]);
    }
    return Sources{positions_, weights_}.part(0, total);
  }

 private:
  static constexpr std::size_t kGrain = kCheapGrain / 4;
  Buffer<Row> positions_;
  Buffer<double> weights_;
};

}  // namespace rkpd
