#pragma once

#include <cstddef>
#include <span>

#include "density/sums/box.hpp"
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

/// The box around the sources, of which there is at least one.
Box bounds(const KdTree& tree, Sources sources);

class SourceList {
 public:
  static constexpr std::size_t kBlock = 64;

  /// Takes each position below `size` whose weight(position) is not zero.
  template <class Weight>
  Sources fill(std::size_t size, const Weight& weight) {
    return fill(size, weight, [](std::size_t) { return true; });
  }

  /// Looks only in the blocks of positions for which wanted(block) holds.
  template <class Weight, class Wanted>
  Sources fill(std::size_t size, const Weight& weight, const Wanted& wanted) {
    positions_.resize(size);
    weights_.resize(size);
    const auto counts = parallel_map(size, kGrain, [&](std::size_t begin, std::size_t end) {
      std::size_t kept = begin;
      for (std::size_t block = begin; block < end; block += kBlock) {
        if (!wanted(block / kBlock)) continue;
        for (std::size_t i = block; i < std::min(end, block + kBlock); ++i) {
          const double value = weight(i);
          positions_[kept] = static_cast<Row>(i);
          weights_[kept] = value;
          kept += value != 0;
        }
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

  /// The runs, one after another. They may be parts of this list.
  Sources concatenate(std::span<const Sources> runs);

 private:
  static constexpr std::size_t kGrain = kCheapGrain / 2;
  Buffer<Row> positions_;
  Buffer<double> weights_;
};

}  // namespace rkpd
