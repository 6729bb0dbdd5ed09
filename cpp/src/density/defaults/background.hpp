#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "density/defaults/sites.hpp"

namespace rkpd {

/// The even rate of points that is found even in the emptiest parts of a region.
/// Lengths and masses are those of the sites.
class Background {
 public:
  /// Within the hull of the whole cloud.
  explicit Background(const Sites& sites);
  /// Within the hull of a sample; see `probe_hull`.
  Background(const Sites& sites, std::span<const Row> sample, double trim);

  /// The dimension of the flat that the region spans.
  std::size_t dim() const { return std::max<std::size_t>(variances_.size(), 1); }
  /// The share of the region that holds the background and nothing else.
  double bare_share() const { return bare_share_; }
  /// In the whole region.
  double mass() const { return mass_; }
  /// The mass that it is expected to put under a Gaussian of height 1, and in a ball.
  double under_gaussian(double bandwidth) const { return mass_ > 0 ? mass_ * coverage(bandwidth) : 0; }
  double in_ball(double radius) const { return under_gaussian(radius * bandwidth_per_radius_); }

 private:
  double coverage(double bandwidth) const;

  std::vector<double> variances_;
  double bandwidth_per_radius_ = 1;
  double mass_ = 0;
  double bare_share_ = 0;
};

}  // namespace rkpd
