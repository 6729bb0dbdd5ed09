#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "rkpd/diagram.hpp"
#include "rkpd/execution.hpp"

namespace rkpd {

/// What the values sit on. Diagonal neighbours touch as top cells, and not as vertices.
enum class Cells { vertices, top };

struct CubicalOptions {
  bool superlevel = false;
  Cells cells = Cells::vertices;
  std::optional<int> max_dim{};  ///< Every dimension if absent.
  bool cycles = false;           ///< Keeps a copy of the values, which `cycle` needs. For vertices only.
};

/// The persistence diagram of an array in C order with 1 to 4 axes, over Z/2. Axes of length 1 are ignored.
/// Values may be infinite. The essential component has an infinite end.
Diagram cubical_diagram(std::span<const double> values, const std::vector<std::int64_t>& shape,
                        const CubicalOptions& options, const Execution& execution = {});

}  // namespace rkpd
