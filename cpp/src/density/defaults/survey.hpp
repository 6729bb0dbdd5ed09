#pragma once

#include <span>

#include "density/defaults/background.hpp"
#include "density/defaults/sites.hpp"

namespace rkpd {

/// What the default bandwidth and the default loss both need to know of a cloud.
struct Survey {
  Survey(Points points, std::span<const double> sample_weight)
      : sites(points, sample_weight), background(sites) {}

  Sites sites;
  Background background;
};

}  // namespace rkpd
