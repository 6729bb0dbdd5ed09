#include "topology/lines.hpp"

#include <algorithm>

namespace rkpd::topology {

using simd::kWordColumns;

Lines::Lines(const ArrayView& array, bool superlevel, Cells cells)
    : plane_{array.values, static_cast<std::size_t>(array.shape[1]), superlevel,
             (cells == Cells::top) == superlevel},
      rows_(array.shape[0]),
      first_row_line_(cells == Cells::top) {
  const std::size_t size = volume(array.shape);
  last_rows_from_ = (size - std::min(size, kWordColumns)) / plane_.width * plane_.width;
  last_rows_.assign(array.values + last_rows_from_, array.values + size);
  last_rows_.resize(last_rows_.size() + kWordColumns);
}

simd::Line Lines::read(std::int64_t number, simd::LineWord* words, std::uint32_t& run) const {
  simd::Line line{words, 0, 0, number % 2 != 0};
  if (number < 0 || number == count()) {
    std::fill_n(words, this->words(), simd::LineWord{0, 0, 0, run});
  } else {
    const std::int64_t first = std::max<std::int64_t>(number - first_row_line_, 0) / 2;
    const std::int64_t second = std::min((number - first_row_line_ + 1) / 2, rows_ - 1);
    line.first_pixel = first * plane_.width;
    line.to_second = (second - first) * plane_.width;
    if (kernels_.find_turns(plane_, line, row(first), row(second), run)) throw FoundNan();
  }
  ++run;
  return line;
}

const double* Lines::row(std::size_t number) const {
  const std::size_t pixel = number * plane_.width;
  return pixel < last_rows_from_ ? plane_.values + pixel : &last_rows_[pixel - last_rows_from_];
}

}  // namespace rkpd::topology
