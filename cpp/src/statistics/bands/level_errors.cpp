#include "statistics/bands/level_errors.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <limits>

#include "support/arrays.hpp"

namespace rkpd {
namespace {

// A component is born at the place where noise helps it most, and on a long flat stretch that place has more
// rivals than the nodes of one rung. A loop is born at the weakest place on a whole
// curve, and a void on a whole surface, which noise seldom lifts. With these shares of the error at the
// birth, the hardest featureless clouds of bench/significance.py raise false alarms at a rate of about alpha
// or less.
constexpr std::array<double, LevelErrors::kKinds> kBirthShares{1.15, 0.25, 0};

// The leading bits of a double give its rung, at eight rungs an octave. Lengths here are in floors.
constexpr int kRungShift = 49;
constexpr std::uint64_t kFirstRung = std::bit_cast<std::uint64_t>(1.0);
constexpr double kNone = -std::numeric_limits<double>::infinity();

double rung_level(std::size_t rung) {
  return std::bit_cast<double>(kFirstRung + (std::uint64_t{rung} << kRungShift));
}

// The first rung that is not below the value.
std::size_t rung_at(double value) {
  return (std::bit_cast<std::uint64_t>(std::max(value, 1.0)) - kFirstRung + (std::uint64_t{1} << kRungShift) -
          1) >>
         kRungShift;
}

// The most that one field reaches where another is at most a given level.
class Reach {
 public:
  /// `excess[k]` is the most by which it exceeds the other, where that is on rung k. A `share` of it counts.
  Reach(std::vector<double> excess, double share) : excess_(std::move(excess)), below_(excess_.size(), 0.0) {
    for (std::size_t k = 0; k < excess_.size(); ++k) {
      // Level sets that pass between the nodes have the error of the nearest rung that was seen.
      excess_[k] = excess_[k] != kNone ? share * excess_[k] : k > 0 ? excess_[k - 1] : 0;
      if (k > 0) below_[k] = std::max(below_[k - 1], rung_level(k - 1) + excess_[k - 1]);
    }
  }

  double at(double level) const {
    const std::size_t k = std::min(rung_at(level), excess_.size() - 1);
    return std::max(below_[k], level + excess_[k]);
  }

 private:
  std::vector<double> excess_, below_;
};

}  // namespace

LevelErrors::LevelErrors(const Field& field, double floor, Jumps jumps)
    : field_(field), floor_(floor), jumps_(jumps), size_(rung_at(largest(field.values) / floor) + 1) {}

double LevelErrors::level(std::size_t rung) const { return floor_ * rung_level(rung); }

LevelErrors::Excesses LevelErrors::excesses(const Field& resample, bool count_jumps_up) const {
  Excesses most{std::vector(size_, kNone), std::vector(size_, kNone)};
  const double per_floor = 1 / floor_, typical = std::max(jumps_.typical * per_floor, 1.0);
  const auto jumps = [&](double from, double to) { return to > jumps_.factor * std::max(from, typical); };
  for (std::size_t i = 0; i < field_.values.size(); ++i) {
    if (field_.values[i] == 0 && resample.values[i] == 0) continue;
    const double original = field_.values[i] * per_floor, resampled = resample.values[i] * per_floor;
    if (jumps(resampled, original) || (jumps(original, resampled) && !count_jumps_up)) continue;
    double& up = most.of_field[std::min(rung_at(resampled), size_ - 1)];
    double& down = most.of_resample[std::min(rung_at(original), size_ - 1)];
    up = std::max(up, original - resampled);
    down = std::max(down, resampled - original);
  }
  // A resample loses points and never gains new ones, so a DTM of few neighbours only shows errors upward.
  for (std::size_t k = 0; !field_.is_density && k < size_; ++k)
    most.of_field[k] = std::max(most.of_field[k], most.of_resample[k]);
  return most;
}

std::vector<double> LevelErrors::gaps(const Field& resample) const {
  const Excesses of_cycles = excesses(resample, false);
  const Excesses of_components = jumps_.by_chance ? excesses(resample, true) : of_cycles;
  std::vector<double> gaps;
  for (std::size_t kind = 0; kind < kKinds; ++kind) {
    const Excesses& most = kind == 0 ? of_components : of_cycles;
    const Reach from_low(most.of_field, field_.is_density ? 1 : kBirthShares[kind]);
    const Reach to_high(most.of_resample, field_.is_density ? kBirthShares[kind] : 1);
    for (std::size_t k = 0; k < size_; ++k)
      gaps.push_back(floor_ * std::max(0.0, to_high.at(from_low.at(rung_level(k))) - rung_level(k)));
  }
  return gaps;
}

}  // namespace rkpd
