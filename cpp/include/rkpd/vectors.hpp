#pragma once

// Each function turns one dimension of every diagram into a vector, on one window that the whole batch
// shares. An infinite end is cut at the window's edge. What the options leave unset follows the batch, and
// the result reports it, so that later batches can use the same.

#include <cstddef>
#include <optional>
#include <vector>

#include "rkpd/diagram_view.hpp"
#include "rkpd/execution.hpp"

namespace rkpd {

struct Range {
  double lower;
  double upper;
};

/// `persistence` rises in proportion to it, from 0 to 1 at the top of the window, so it has no unit.
enum class ImageWeight { persistence, uniform };

struct ImageOptions {
  std::size_t birth_pixels = 20;
  std::size_t persistence_pixels = 20;
  ImageWeight weight = ImageWeight::persistence;
  /// The Gaussian's standard deviation. By default, a tenth of the longer extent of the bars.
  std::optional<double> sigma{};
  /// By default these hold every bar, with a margin of 3 sigma; persistence starts at 0.
  std::optional<Range> birth_range{};
  std::optional<Range> persistence_range{};
};

struct Images {
  /// Indexed (diagram, birth pixel, persistence pixel); both axes ascend.
  std::vector<double> values;
  double sigma;
  Range birth_range;
  Range persistence_range;
};

/// Adams et al. (2017): a weighted unit Gaussian at each bar's (birth, persistence), integrated over each
/// pixel. In a superlevel Diagram the birth is the high end.
Images persistence_images(const DiagramViews& diagrams, Dimension dim, const ImageOptions& options = {},
                          const Execution& execution = {});

struct CurveOptions {
  /// Evenly spaced levels, both ends of the range included.
  std::size_t resolution = 100;
  /// By default, from the least finite end to the greatest.
  std::optional<Range> level_range{};
};

struct Curves {
  std::vector<double> values;
  std::vector<double> levels;  ///< Ascending, whatever the direction.
};

/// Bubenik (2015): layer k at level t is the k-th largest of max(0, min(t - low, high - t)). The values are
/// indexed (diagram, layer, level).
Curves landscapes(const DiagramViews& diagrams, Dimension dim, std::size_t layers = 5,
                  const CurveOptions& options = {}, const Execution& execution = {});

/// The number of bars alive at each level: from the birth, included, to the death, excluded. The values are
/// indexed (diagram, level).
Curves betti_curves(const DiagramViews& diagrams, Dimension dim, const CurveOptions& options = {},
                    const Execution& execution = {});

}  // namespace rkpd
