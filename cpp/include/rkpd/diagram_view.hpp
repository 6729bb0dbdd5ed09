#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "rkpd/diagram.hpp"

namespace rkpd {

/// What distances and vectors take: a Diagram, or the bare bars of one dimension. It copies neither.
class DiagramView {
 public:
  DiagramView(const Diagram& diagram) : diagram_(&diagram) {}
  DiagramView(std::span<const Pair> bars) : bars_(bars) {}
  DiagramView(const std::vector<Pair>& bars) : bars_(bars) {}

  /// Null for bare bars.
  const Diagram* diagram() const { return diagram_; }

  /// Bare bars stand for whichever dimension is asked for. A dimension that a Diagram lacks is empty.
  std::span<const Pair> operator[](std::size_t dim) const {
    return diagram_ && dim < diagram_->dims() ? (*diagram_)[dim] : bars_;
  }

 private:
  const Diagram* diagram_ = nullptr;
  std::span<const Pair> bars_;
};

/// Write `{a, b}`, or `{diagrams.begin(), diagrams.end()}`.
using DiagramViews = std::vector<DiagramView>;

/// One homology dimension, or all of them.
using Dimension = std::optional<std::size_t>;

}  // namespace rkpd
