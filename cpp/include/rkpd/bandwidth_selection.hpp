#pragma once

#include <vector>

#include "rkpd/density.hpp"
#include "rkpd/diagram_view.hpp"

namespace rkpd {

struct SelectionOptions {
  /// If empty, seven from a quarter of the density's bandwidth to twice it.
  std::vector<double> candidates{};
  Dimension dim{};
  /// Its grid, if it has one, also serves the diagrams.
  BandOptions band{};
};

struct BandwidthSelection {
  /// The candidate with the highest score, or the density's own bandwidth if nothing is ever significant.
  double bandwidth;
  std::vector<double> candidates;
  /// The total length by which bars other than the eldest component pass the band.
  std::vector<double> scores;
};

/// Fits `density` again at each candidate, and chooses the one with the most significant persistence (Chazal
/// et al., 2017).
BandwidthSelection select_bandwidth(const Density& density, const SelectionOptions& options = {},
                                    const Execution& execution = {});

}  // namespace rkpd
