#pragma once

#include <memory>
#include <optional>
#include <span>

#include "rkpd/execution.hpp"
#include "rkpd/filter_function.hpp"
#include "rkpd/points.hpp"

namespace rkpd {

class DtmFilter;

struct DtmOptions {
  /// The share of the total weight to average over, in (0, 1]. By default it is 0.05, or less where that
  /// would fill the cloud's gaps, as among many small shapes.
  std::optional<double> mass{};
  std::span<const double> sample_weight{};
};

/// The distance to measure (Chazal, Cohen-Steiner and Merigot, 2011): the root mean square distance to the
/// nearest points that make up `mass`, the last of them in part. Its diagram is sublevel.
class Dtm : public FilterFunction {
 public:
  explicit Dtm(std::shared_ptr<const DtmFilter> filter);

  double mass() const;
};

Dtm dtm(Points points, const DtmOptions& options = {}, const Execution& execution = {});

}  // namespace rkpd
