#include "topology/reduction.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "support/pacer.hpp"

// PHAT defines macros and a global class, so no other file includes it.
#include <phat/algorithms/standard_reduction.h>
#include <phat/boundary_matrix.h>
#include <phat/representations/bit_tree_pivot_column.h>

namespace rkpd::topology {
namespace {

constexpr std::size_t kEntriesPerCheckpoint = 1 << 20;

constexpr phat::index kLookAhead = 16;

// PHAT's search for the last row negates the least int64, which is undefined. This one counts zeros.
struct WorkingColumn : phat::bit_tree_column {
  phat::index last_row() const {
    if (is_empty()) return -1;
    std::size_t node = 0;
    while (node < data.size()) node = (node + 1) * block_size_in_bits - std::countr_zero(data[node]);
    return static_cast<phat::index>(node - 1 - offset * block_size_in_bits);
  }
};

// A PHAT representation that borrows its columns, and copies only those that change. PHAT's own allocate
// each column three times, and cannot be interrupted.
class BorrowedColumns {
 public:
  void borrow(std::span<Column> columns, std::size_t rows, std::pmr::memory_resource& storage) {
    columns_ = columns;
    size_ = std::max(columns.size(), rows);
    storage_ = &storage;
    working_.init(rows + 1);
  }

  // NOLINTBEGIN(bugprone-reserved-identifier)
  phat::index _get_num_cols() const { return size_; }

  phat::index _get_max_index(phat::index column) const {
    if (column == active_) return working_.last_row();
    return column >= std::ssize(columns_) || columns_[column].empty() ? -1
                                                                      : phat::index{columns_[column].back()};
  }

  void _add_to(phat::index source, phat::index target) {
    if (std::exchange(active_, target) != target) add(columns_[target]);
    add(columns_[source]);
  }

  void _finalize(phat::index column) {
    // Consecutive columns lie far apart in memory.
    if (column + kLookAhead < std::ssize(columns_)) __builtin_prefetch(columns_[column + kLookAhead].data());
    if (column != std::exchange(active_, -1)) return;
    reduced_.clear();
    for (phat::index row = working_.last_row(); row >= 0; row = working_.last_row()) {
      reduced_.push_back(row);
      working_.add_index(row);
    }
    auto* rows = std::pmr::polymorphic_allocator<std::uint32_t>(storage_).allocate(reduced_.size());
    std::copy(reduced_.rbegin(), reduced_.rend(), rows);
    columns_[column] = {rows, reduced_.size()};
  }
  // NOLINTEND(bugprone-reserved-identifier)

 private:
  void add(Column column) {
    working_.add_col(column.begin(), column.end());
    pacer_.spend(column.size());
  }

  std::span<Column> columns_;
  phat::index size_ = 0;  // PHAT takes a matrix to be square, so empty columns may follow.
  std::pmr::memory_resource* storage_ = nullptr;
  WorkingColumn working_;
  phat::column reduced_;
  phat::index active_ = -1;
  Pacer<kEntriesPerCheckpoint> pacer_;
};

struct Matrix : phat::boundary_matrix<BorrowedColumns> {
  Matrix(std::span<Column> columns, std::size_t rows, std::pmr::memory_resource& storage) {
    rep.borrow(columns, rows, storage);
  }
};

}  // namespace

void reduce(std::span<Column> columns, std::size_t rows, std::pmr::monotonic_buffer_resource& storage) {
  Matrix matrix(columns, rows, storage);
  phat::standard_reduction()(matrix);
}

}  // namespace rkpd::topology
