#pragma once

#include <cstdint>
#include <vector>

#include "rkpd/cubical.hpp"
#include "simd/lines.hpp"
#include "topology/filtration.hpp"

namespace rkpd::topology {

/// An array with two axes, as *lines* of cells. Primal lines, of vertices and the edges between them, have
/// even numbers. Between them are the dual lines, of edges and squares, in which time runs backwards. One
/// kind has the array's rows for values, and the other has the larger or smaller of the rows on either side.
///
/// Along a line only the turns matter: the *pits*, which enter before their neighbours, and the *ridges*,
/// which part it into *runs* with one pit each. The first and last run of a dual line are the outside.
class Lines {
 public:
  Lines(const ArrayView& array, bool superlevel, Cells cells);

  const simd::Plane& plane() const { return plane_; }
  std::int64_t count() const { return 2 * (rows_ + first_row_line_) - 1; }
  /// The words that hold a line.
  std::size_t words() const { return (plane_.width - 1) / simd::kWordColumns + 1; }
  /// Times are the values times this.
  double sign(bool is_dual) const { return is_dual == plane_.superlevel ? 1 : -1; }

  /// Fills `words`, and numbers the runs from `run` on. Lines -1 and `count()` are one run, the outside.
  simd::Line read(std::int64_t number, simd::LineWord* words, std::uint32_t& run) const;

 private:
  const double* row(std::size_t number) const;

  const simd::LineKernels& kernels_ = simd::kernels<simd::LineKernels>();
  simd::Plane plane_;
  std::int64_t rows_;
  std::int64_t first_row_line_;
  std::size_t last_rows_from_;
  std::vector<double> last_rows_;  ///< A copy, with room for the kernels to read past the end.
};

}  // namespace rkpd::topology
