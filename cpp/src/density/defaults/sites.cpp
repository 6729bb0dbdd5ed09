#include "density/defaults/sites.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

#include "density/defaults/float_noise.hpp"
#include "support/parallel.hpp"

namespace rkpd {
namespace {

constexpr int kMaxExponent = 1000;
// Outliers are brought in to here, so that sums of their cubes stay finite.
constexpr double kFarthest = 1e90;
// A group is left out if it has at most this share and this number of the sites, and lies this many cloud
// widths away. More sites could be a shape of their own, beside which the rest is a mere bead.
constexpr double kStrayShare = 0.2, kMostStrays = 100;
constexpr double kStrayDistance = 10;
// Masses are capped at this quantile, or one row repeated very often would stand for the whole cloud.
constexpr double kCapQuantile = 0.99;
// An atom is above the cap by this factor, and has this share of all the weight.
constexpr double kAtomFactor = 8, kAtomShare = 0.01;
// Irrational, so that no sample falls on the border between two sites.
constexpr double kSampleOffset = 0.4142135623730951;

// Balls often have sites on their rim, which rounding must not move in or out.
constexpr double kRim = 1 + 1e-5;
// Testing the children of a smaller node would cost more than summing it.
constexpr std::size_t kSummedNode = 128;

double square(double x) { return x * x; }

}  // namespace

Sites::Sites(Points points, std::span<const double> sample_weight) {
  build(points);
  const Buffer<double> snapped = without_float_noise(tree(), walk_);
  if (!snapped.empty()) build(points = {snapped, points.dim});
  const auto repeat = [&](Row a, Row b) { return same_position(a, b); };
  if (!sample_weight.empty() || std::adjacent_find(walk_.begin(), walk_.end(), repeat) != walk_.end()) {
    merge_rows(points, sample_weight);
  }
  find_core();
  by_mass_ = by_count_;
  if (!weights_.empty()) scale_masses();
}

void Sites::build(Points points) {
  by_count_ = std::make_shared<Neighbours>(points);
  const KdTree& tree = by_count_->tree();
  const auto before = [&](Row a, Row b) {
    std::size_t j = 0;
    while (j + 1 < tree.dim() && tree.axis(j)[a] == tree.axis(j)[b]) ++j;
    return tree.axis(j)[a] < tree.axis(j)[b];
  };
  walk_.resize(tree.size());
  parallel_for(tree.leaves().size(), kCheapGrain / 128, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      const KdTree::Node& leaf = tree.node(tree.leaves()[i]);
      std::iota(walk_.begin() + leaf.begin, walk_.begin() + leaf.end, leaf.begin);
      std::sort(walk_.begin() + leaf.begin, walk_.begin() + leaf.end, before);
    }
  });
}

bool Sites::same_position(Row a, Row b) const {
  for (std::size_t j = 0; j < dim(); ++j) {
    if (tree().axis(j)[a] != tree().axis(j)[b]) return false;
  }
  return true;
}

void Sites::merge_rows(Points points, std::span<const double> sample_weight) {
  std::size_t repeats = 0, copies = 0;
  for (std::size_t i = 0, last = 0; i < walk_.size(); ++i) {
    if (i % kCheapGrain == 0) checkpoint();
    const Row row = tree().rows()[walk_[i]];
    const double weight = sample_weight.empty() ? 1 : sample_weight[row];
    if (weight == 0) continue;
    if (rows_.empty() || !same_position(walk_[last], walk_[i])) {
      rows_.push_back(row);
      weights_.push_back(0);
      copies = std::gcd(copies, std::exchange(repeats, 0));
    }
    weights_.back() += weight;
    ++repeats;
    ++draws_;
    last = i;
  }
  draws_ /= std::gcd(copies, repeats);
  by_count_.reset();
  Buffer<double> coordinates(rows_.size() * points.dim);
  parallel_for(rows_.size(), kCheapGrain, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      std::copy_n(points[rows_[i]], points.dim, &coordinates[i * points.dim]);
    }
  });
  build({coordinates, points.dim});
}

// The tree halves boxes, so its first cuts are those that take off distant groups.
void Sites::find_core() {
  const auto width = [&](KdTree::NodeId id) {
    double longest = 0;
    for (std::size_t j = 0; j < dim(); ++j)
      longest = std::max(longest, tree().high(id)[j] - tree().low(id)[j]);
    return longest;
  };
  const double fewest = tree().size() - std::min(kStrayShare * tree().size(), kMostStrays);
  double finest = width(KdTree::kRoot);
  for (KdTree::NodeId id = KdTree::kRoot; !tree().node(id).is_leaf();) {
    const KdTree::Node& node = tree().node(id);
    const auto larger = tree().node(node.left).size() > node.size() / 2 ? node.left : node.right;
    if (tree().node(larger).size() >= fewest && width(id) > kStrayDistance * width(larger)) core_ = larger;
    if (width(larger) > 0) finest = width(larger);
    id = larger;
  }
  // A cloud's own width would follow its outliers, and squares of the distances that matter would vanish.
  if (finest > 0) zoom_ = std::ldexp(1.0, -std::clamp(std::ilogb(finest), -kMaxExponent, kMaxExponent));
}

void Sites::scale_masses() {
  Buffer<double> masses(size());
  for (std::size_t i = 0; i < size(); ++i) masses[i] = weight(walk_[core().begin + i]);
  const auto rank = masses.begin() + static_cast<std::size_t>(kCapQuantile * (size() - 1));
  checkpoint();
  std::nth_element(masses.begin(), rank, masses.end());
  const double cap = *rank;
  const double heavy = std::max(kAtomFactor * cap, kAtomShare * std::reduce(masses.begin(), masses.end()));
  for (std::size_t i = 0; i < weights_.size(); ++i) {
    if (weights_[i] > heavy) atoms_.push_back({rows_[i], weights_[i] - cap});
  }

  checkpoint();
  mass_before_.assign(size() + 1, 0);
  for (std::size_t i = 0; i < size(); ++i) {
    mass_before_[i + 1] = mass_before_[i] + std::min(weight(walk_[core().begin + i]), cap);
  }
  unit_weight_ = mass_before_.back() / size();
  for (double& mass : mass_before_) mass /= unit_weight_;
  masses.resize(weights_.size());
  std::ranges::transform(weights_, masses.begin(),
                         [&](double weight) { return std::min(weight, cap) / unit_weight_; });
  by_mass_ = std::make_shared<Neighbours>(by_count_->with_weights(masses));
}

Row Sites::at(double share) const {
  auto step = static_cast<std::size_t>(share * size());
  if (!mass_before_.empty()) {
    const auto after = mass_before_.begin() + 1;
    step = std::upper_bound(after, mass_before_.end(), share * size()) - after;
  }
  return walk_[core().begin + std::min(step, size() - 1)];
}

std::vector<Row> Sites::draw(std::size_t count) const {
  std::vector<Row> sites(count);
  for (std::size_t i = 0; i < sites.size(); ++i) sites[i] = at((i + kSampleOffset) / sites.size());
  return sites;
}

std::vector<double> Sites::positions(std::span<const Row> sites) const {
  std::vector<double> coordinates(sites.size() * dim());
  for (std::size_t i = 0; i < sites.size(); ++i) {
    for (std::size_t j = 0; j < dim(); ++j)
      coordinates[i * dim() + j] = std::clamp(tree().axis(j)[sites[i]] * zoom_, -kFarthest, kFarthest);
  }
  return coordinates;
}

std::vector<double> Sites::radii(const Neighbours& neighbours, Points centres, double weight) const {
  std::vector<double> coordinates(centres.coordinates.begin(), centres.coordinates.end()),
      radii(centres.size());
  for (double& coordinate : coordinates) coordinate /= zoom_;
  // Equal masses reach a whole weight exactly, and their rounding must not decide.
  neighbours.measure({coordinates, dim()}, weight * (1 - 1e-9), Ball::radius, radii);
  for (double& radius : radii) radius *= zoom_;
  return radii;
}

double Sites::mass_within(const double* centre, double radius, double bandwidth) const {
  return mass_in({centre, zoom_, square(radius * kRim), std::numbers::log2e / (2 * square(bandwidth))},
                 core_);
}

double Sites::mass_in(const simd::BallQuery& ball, KdTree::NodeId id) const {
  double nearest = 0, farthest = 0;
  for (std::size_t j = 0; j < dim(); ++j) {
    const double below = tree().low(id)[j] * zoom_ - ball.centre[j];
    const double above = ball.centre[j] - tree().high(id)[j] * zoom_;
    const double gap = std::max(below, above);
    nearest += square(gap + std::abs(gap)) / 4;  // The positive part, without a branch.
    farthest += square(std::min(below, above));
  }
  if (nearest >= ball.squared_radius) return 0;
  if (ball.taper == 0 && farthest < ball.squared_radius) return by_mass_->weight_in(id);
  const KdTree::Node& node = tree().node(id);
  if (!node.is_leaf() && node.size() > kSummedNode)
    return mass_in(ball, node.left) + mass_in(ball, node.right);
  return simd::kernels<simd::BallMassKernels>().mass_in_ball(ball, by_mass_->columns(), node.begin, node.end);
}

}  // namespace rkpd
