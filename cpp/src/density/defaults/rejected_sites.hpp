#pragma once

#include <cstddef>
#include <vector>

#include "density/defaults/counts.hpp"
#include "density/kirwls.hpp"

namespace rkpd {

/// The sampled sites that a fit rejected. Rejection spreads, so they may hold more than clutter: a faint
/// curve loses the clutter beside it, breaks at a thin spot, and unravels from there.
class RejectedSites {
 public:
  /// `tree` is the fit's. The kernel has the volume of a Gaussian of this bandwidth in `dim` dimensions.
  RejectedSites(const Kirwls& fit, const KdTree& tree, const Counts& counts, double bandwidth,
                std::size_t dim);

  /// Under the plain KDE; 0 if there are none.
  double median_count() const { return sites_.empty() ? 0 : sites_[sites_.size() / 2].count; }
  /// Whether one stands significantly above both the clutter's count and the others around it, as clutter
  /// whose rate changes slowly does not.
  bool hold_a_feature(double clutter) const;

 private:
  struct Site {
    Row position;
    double count;
    double from_rejected;  // The part of the count that is not due to a kept feature nearby.
  };

  bool stands_above(const Site& site, double level) const;
  double level_around(const Site& centre) const;

  const KdTree& tree_;
  double bandwidth_;
  std::size_t dim_;
  std::vector<Site> sites_;  // Rising by count.
};

}  // namespace rkpd
