#pragma once

#include <cstdint>
#include <memory_resource>
#include <span>

namespace rkpd::topology {

/// A sparse column over Z/2: its rows, in ascending order.
using Column = std::span<const std::uint32_t>;

/// The standard reduction of a boundary matrix, by PHAT: it adds columns to later ones until no two end in
/// the same row. The columns that change are put in `storage`.
void reduce(std::span<Column> columns, std::size_t rows, std::pmr::monotonic_buffer_resource& storage);

}  // namespace rkpd::topology
