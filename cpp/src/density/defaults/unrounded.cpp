#include "density/defaults/unrounded.hpp"

#include <algorithm>
#include <random>

#include "density/defaults/rounding.hpp"

namespace rkpd {
namespace {

// More would take a bandwidth below the step, or little less than these do.
constexpr std::size_t kMostRows = 1 << 15;

}  // namespace

Unrounded undo_rounding(const Sites& sites) {
  if (!sites.often_coincide()) return {};
  const std::vector<double> steps =
      rounding_steps({sites.positions(sites.draw(kRoundingSample)), sites.dim()});
  if (std::ranges::min(steps) == 0) return {};
  std::vector<double> positions = sites.positions(sites.draw(std::min(sites.draws(), kMostRows)));
  std::minstd_rand engine;  // NOLINT(bugprone-random-generator-seed): results must repeat.
  for (std::size_t i = 0; i < positions.size(); ++i)
    positions[i] += steps[i % sites.dim()] * (1.0 * engine() / std::minstd_rand::max() - 0.5);
  return {positions, std::ranges::max(steps)};
}

}  // namespace rkpd
