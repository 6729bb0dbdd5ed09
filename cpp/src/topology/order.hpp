#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "support/memory.hpp"

namespace rkpd::topology {

using TieBreak = std::function<void(std::span<std::uint32_t>)>;

/// The positions of the values from least to greatest. No value is NaN. The positions of equal values are
/// in their given order, which `break_tie` may change.
Buffer<std::uint32_t> ascending_order(std::span<const double> values, const TieBreak& break_tie = {});

}  // namespace rkpd::topology
