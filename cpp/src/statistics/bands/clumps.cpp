#include "statistics/bands/clumps.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <random>

#include "support/field.hpp"
#include "support/normal.hpp"
#include "support/parallel.hpp"

namespace rkpd {
namespace {

// The standard fixes the engine's output, but not that of its distributions.
class Random {
 public:
  explicit Random(std::seed_seq seeds) : engine_(seeds) {}

  double poisson(double mean) {
    // From here on, a normal number with the right skew is as good, and takes a constant time.
    constexpr double kLargeMean = 20;
    if (mean >= kLargeMean) {
      const double z = draw_normal([this] { return uniform(); });
      return std::max(0.0, mean + std::sqrt(mean) * z + (z * z - 1) / 6);
    }
    double count = 0, chance = std::exp(-mean), left = uniform() - chance;
    while (left > 0 && chance > 0) {
      chance *= mean / ++count;
      left -= chance;
    }
    return count;
  }

 private:
  double uniform() { return (static_cast<double>(engine_() >> 12) + 0.5) * 0x1p-52; }

  std::mt19937_64 engine_;
};

// A few rows that far outweigh all others stand for many draws each. As one draw, such a row would be noise
// that hides every lower bar. Heavy-tailed weights seldom have so wide a gap.
double heaviest_draw(std::span<const double> weights) {
  constexpr double kGap = 8, kMostDraws = 1e9;
  constexpr std::size_t kRowsPerOutsized = 100;
  std::vector<double> top(1 + (weights.size() + kRowsPerOutsized - 1) / kRowsPerOutsized);
  if (weights.size() > 1 &&
      std::ranges::max(weights) > kGap * std::reduce(weights.begin(), weights.end()) / weights.size()) {
    std::ranges::partial_sort_copy(weights, top, std::greater<>());
    for (std::size_t i = top.size() - 1; i > 0; --i) {
      if (top[i] > 0 && top[i - 1] > kGap * top[i]) return std::max(top[i], top[0] / kMostDraws);
    }
  }
  return std::numeric_limits<double>::infinity();
}

}  // namespace

Clumps::Clumps(Points points, const KdTree& tree, std::span<const double> mass) : dim_(points.dim) {
  const auto copies = static_cast<double>(copies_of_each_row(points));
  const double heaviest = heaviest_draw(mass);
  const auto mass_at = [&](Row position) { return mass.empty() ? 1 : mass[tree.rows()[position]]; };
  for (const KdTree::NodeId id : tree.leaves()) {
    if (mass_.size() % 4096 == 0) checkpoint();
    const KdTree::Node& leaf = tree.node(id);
    double total = 0, squared_shares = 0;
    for (Row i = leaf.begin; i < leaf.end; ++i) total += mass_at(i);
    if (total == 0) continue;
    Location offset{};
    for (Row i = leaf.begin; i < leaf.end; ++i) {
      const double share = mass_at(i) / total;
      squared_shares += share * std::min(share, heaviest / total);
      for (std::size_t j = 0; j < dim_; ++j) offset[j] += share * (tree.axis(j)[i] - tree.low(id)[j]);
    }
    for (std::size_t j = 0; j < dim_; ++j) coordinates_.push_back(tree.low(id)[j] + offset[j]);
    mass_.push_back(total);
    draws_.push_back(1 / (squared_shares * copies));
  }
}

Clumps Clumps::where(const std::function<bool(std::size_t)>& keep) const {
  Clumps kept(dim_);
  for (std::size_t i = 0; i < mass_.size(); ++i) {
    if (!keep(i)) continue;
    kept.coordinates_.insert(kept.coordinates_.end(), points()[i], points()[i] + dim_);
    kept.mass_.push_back(mass_[i]);
    kept.draws_.push_back(draws_[i]);
  }
  return kept;
}

std::vector<double> Clumps::resample(std::uint64_t seed, std::size_t index) const {
  Random random({seed & 0xffffffff, seed >> 32, static_cast<std::uint64_t>(index)});
  std::vector<double> mass(mass_.size());
  do {
    for (std::size_t i = 0; i < mass.size(); ++i) mass[i] = mass_[i] / draws_[i] * random.poisson(draws_[i]);
  } while (*std::max_element(mass.begin(), mass.end()) == 0);
  return mass;
}

double effective_rows(std::span<const double> weights) {
  const double heaviest = heaviest_draw(weights);
  return 1 / std::transform_reduce(weights.begin(), weights.end(), 0.0, std::plus<>(),
                                   [&](double weight) { return weight * std::min(weight, heaviest); });
}

// Rounded coordinates also repeat rows, but not all by a multiple of one number.
std::size_t copies_of_each_row(Points points) {
  constexpr std::size_t kProbes = 32;
  std::size_t copies = 0;
  for (std::size_t probe = 0; probe < kProbes && copies != 1; ++probe, checkpoint()) {
    const double* row = points[probe * points.size() / kProbes];
    std::size_t count = 0;
    for (std::size_t other = 0; other < points.size(); ++other)
      count += std::equal(row, row + points.dim, points[other]);
    copies = std::gcd(copies, count);
  }
  // A few distinct values may well be equally frequent.
  return copies * kProbes <= points.size() ? copies : 1;
}

}  // namespace rkpd
