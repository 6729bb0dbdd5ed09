#pragma once

#include <cstddef>
#include <limits>
#include <vector>

#include "support/field.hpp"

namespace rkpd {

/// Where a compact group holds about a DTM's mass, the values about it jump as the group's weight passes that
/// mass. That moves the group's own component and makes no bar, so it must not widen the band for others.
struct Jumps {
  /// A value jumps if it changes by more than this factor, with any value below `typical` taken as that.
  double factor = std::numeric_limits<double>::infinity();
  double typical = 0;
  /// So few points make up the mass that such a group's component may itself be noise.
  bool by_chance = false;
};

/// Compares resamples with the field that they were drawn from, on a geometric ladder of levels.
///
/// Let the field be at most A wherever a resample is at most `low`, and the resample be at most `high`
/// wherever the field is at most A. Then the field's level set at A lies between those of the resample, so a
/// bar that spans `low` to `high` is a feature of the field. The least such `high` depends only on the noise
/// at those levels, and an error that moves all values alike cancels out of it.
class LevelErrors {
 public:
  /// Values up to `floor` count as one level. It keeps a reference to the field.
  LevelErrors(const Field& field, double floor, Jumps jumps);

  std::size_t size() const { return size_; }
  double level(std::size_t rung) const;

  /// Components, loops, and all higher dimensions.
  static constexpr std::size_t kKinds = 3;
  /// For each kind of bar, and in it for each rung as `low`, the least `high - low`.
  std::vector<double> gaps(const Field& resample) const;

 private:
  /// For each rung of one function, the most by which the other exceeds it there, in floors.
  struct Excesses {
    std::vector<double> of_field, of_resample;
  };

  Excesses excesses(const Field& resample, bool count_jumps_up) const;

  const Field& field_;
  double floor_;
  Jumps jumps_;
  std::size_t size_;
};

}  // namespace rkpd
