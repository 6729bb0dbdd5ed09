#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "rkpd/diagram.hpp"
#include "rkpd/grid.hpp"

namespace rkpd {

/// docs/significance.md compares these.
enum class BandMethod {
  stabilized,  ///< A bootstrap that measures the error level by level.
  sup,         ///< A bootstrap of the largest error anywhere.
  bottleneck,  ///< A bootstrap of the bottleneck distance, for each dimension.
  theorem,     ///< The bound of the paper's Theorem 4.4.
};

/// Theorem 4.4 assumes that the kernel's entropy numbers are at most a n^(-1 / 2p), with a > 1 and 0 < p < 1.
struct Entropy {
  double a;
  double p;
};

struct BandOptions {
  /// The chance allowed that any bar outside the band is noise.
  double alpha = 0.05;
  /// Drawn at random if absent.
  std::optional<std::uint64_t> seed{};
  BandMethod method = BandMethod::stabilized;
  /// At most 100,000. If absent, 5 / alpha and at least 100.
  std::optional<int> resamples{};
  /// Give the diagram's grid, if it is not the automatic one.
  std::optional<Grid> grid{};
  /// For the theorem only. If absent, the limit a = 1, p = 0.
  std::optional<Entropy> entropy{};
};

/// The region along a diagram's diagonal where bars may be sampling noise.
class ConfidenceBand {
 public:
  /// The band's upper edge, by rising `low`. It is straight between its corners, and runs parallel to the
  /// diagonal beyond them.
  using Edge = std::vector<Pair>;

  /// `edges[k]` is for dimension k, and the last one for all above.
  ConfidenceBand(BandMethod method, double alpha, bool superlevel, std::vector<Edge> edges);

  BandMethod method() const { return method_; }
  double alpha() const { return alpha_; }
  bool superlevel() const { return superlevel_; }
  const std::vector<Edge>& edges() const { return edges_; }

  /// A bar with this `low` is significant if its `high` is above the result.
  double threshold(double low, std::size_t dim) const;

 private:
  BandMethod method_;
  double alpha_;
  bool superlevel_;
  std::vector<Edge> edges_;
};

/// The bars outside the band, and the eldest component, which every function has.
Diagram significant(const Diagram& diagram, const ConfidenceBand& band);

}  // namespace rkpd
