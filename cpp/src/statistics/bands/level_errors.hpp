#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "support/field.hpp"

namespace rkpd {

/// Compares resamples with the field that they were drawn from, on a geometric ladder of levels.
///
/// Let the field be at most A wherever a resample is at most `low`, and the resample be at most `high`
/// wherever the field is at most A. Then the field's level set at A lies between those of the resample, so a
/// bar that spans `low` to `high` is a feature of the field. The least such `high` depends only on the noise
/// at those levels, and an error that moves all values alike cancels out of it.
class LevelErrors {
 public:
  /// Values up to `floor` count as one level. It keeps a reference to the field.
  LevelErrors(const Field& field, double floor);

  std::size_t size() const { return size_; }
  double level(std::size_t rung) const;

  /// Components, loops, and all higher dimensions.
  static constexpr std::size_t kKinds = 3;
  /// For each kind of bar, and in it for each rung as `low`, the least `high - low`.
  std::vector<double> gaps(const Field& resample) const;

 private:
  const Field& field_;
  double floor_;
  std::size_t size_;
};

}  // namespace rkpd
