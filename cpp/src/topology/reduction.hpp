#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace rkpd::topology {

/// A sparse column over Z/2: its rows, in ascending order.
using Column = std::span<const std::uint32_t>;

/// The standard reduction of a boundary matrix, by PHAT. Gives each column's last row, or -1 if it vanishes.
std::vector<std::int64_t> reduced_pivots(std::span<const Column> columns, std::size_t rows);

}  // namespace rkpd::topology
