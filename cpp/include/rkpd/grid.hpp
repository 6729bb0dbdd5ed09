#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace rkpd {

/// Grids, and so diagrams, have at most this many axes.
inline constexpr std::size_t kMaxGridDim = 4;

/// Node i of axis j is at lower[j] + i * step[j]. Values on a grid are in C order: last axis fastest.
class Grid {
 public:
  Grid(std::vector<double> lower, std::vector<double> step, std::vector<std::int64_t> shape);

  const std::vector<double>& lower() const { return lower_; }
  const std::vector<double>& step() const { return step_; }
  const std::vector<std::int64_t>& shape() const { return shape_; }
  std::size_t dim() const { return shape_.size(); }
  std::size_t size() const;

  bool operator==(const Grid&) const = default;

 private:
  std::vector<double> lower_;
  std::vector<double> step_;
  std::vector<std::int64_t> shape_;
};

}  // namespace rkpd
