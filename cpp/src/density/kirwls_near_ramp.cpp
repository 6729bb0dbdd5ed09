// Most of a Hampel fit's steps move only the weights on the loss's ramp. Those steps run on a cloud of just
// the points near the ramp, for as long as no other point can have reached it, and so follow the plain
// iteration.

#include "density/kirwls.hpp"
#include "support/arrays.hpp"

namespace rkpd {
namespace {

constexpr std::size_t kSampleSize = 1024;
// The smaller cloud takes at least the first share of the points, and is not worth it above the second.
constexpr double kLeastShare = 0.05, kMostShare = 0.4;
// A weight is held only if it would move by less than this share of the largest move.
constexpr double kHeldShare = 1e-3;
// Drift is seen only in the smaller cloud. It peaks at the weights that move, which are all there.
constexpr double kSafety = 1.25;
// In nanoseconds a point.
constexpr double kProposalCost = 2, kDearStep = 20;

// The counts between which a weight is on the ramp.
struct Ramp {
  double low, high;

  Ramp(const Kirwls& state, const HampelKnots& knots)
      : low((state.squared_norm() - knots.shape().c) * state.total() / 2),
        high((state.squared_norm() - knots.shape().b) * state.total() / 2) {}

  double distance(double count) const { return std::max({0.0, low - count, count - high}); }
};

// How far from the ramp, in counts, the smaller cloud reaches: 0 if too many points are on it.
double choose_margin(std::span<const double> counts, const Ramp& ramp) {
  std::vector<double> distances;
  for (std::size_t i = 0; i < counts.size(); i += 1 + counts.size() / kSampleSize)
    distances.push_back(ramp.distance(counts[i]));
  const double on_ramp =
      static_cast<double>(std::count(distances.begin(), distances.end(), 0.0)) / distances.size();
  const double share = kLeastShare + 1.5 * on_ramp;
  if (share > kMostShare) return 0;
  const auto rank = distances.begin() + static_cast<std::ptrdiff_t>(share * distances.size());
  std::nth_element(distances.begin(), rank, distances.end());
  return *rank;
}

KdTree subtree(const KernelSums& sums, std::span<const Row> positions) {
  const KdTree& tree = sums.tree();
  Buffer<double> coordinates(positions.size() * tree.dim());
  for_each_index(positions.size(), [&](std::size_t i) {
    for (std::size_t axis = 0; axis < tree.dim(); ++axis)
      coordinates[i * tree.dim() + axis] = tree.axis(axis)[positions[i]];
  });
  return summation_tree({coordinates, tree.dim()}, sums.kernel());
}

}  // namespace

bool Kirwls::step_near_ramp(const Rule& rule, const Stopping& stopping) {
  const WeightFunction phi = rule(*this);
  if (!std::holds_alternative<HampelKnots>(phi) || counts_.size() < kSampleSize) return false;
  // Narrowing down and catching up cost up to a full step, which cheap steps would take too long to repay.
  const double step_cost = last_cost_ + kProposalCost * counts_.size();
  if (step_cost < std::min(full_cost_ / 8, kDearStep * counts_.size())) return false;
  const Ramp start(*this, std::get<HampelKnots>(phi));
  const double margin = choose_margin(counts_, start), largest_move = largest(block_moves_);
  // A count feels the moves of several neighbours, so a narrower margin would last only a step or two.
  if (margin < 6 * largest_move || largest_move < 30 * stopping.tol) return false;

  std::vector<double> held_moves(block_moves_.size());
  const Sources near = moves_.fill(counts_.size(), [&](std::size_t i) {
    const double move = mass(i) > 0 ? std::abs(wanted_[i] - applied_[i]) : 0;
    if (start.distance(counts_[i]) <= margin || move > kHeldShare * largest_move) return mass(i);
    double& held = held_moves[i / SourceList::kBlock];
    held = std::max(held, move);
    return 0.0;
  });
  if (near.size() == 0 || near.size() > kMostShare * counts_.size()) return false;
  const KdTree tree = subtree(sums_, near.positions);
  const Buffer<Row> positions = gather(near.positions, tree.rows());
  const Buffer<double> mass = mass_.empty() ? Buffer<double>() : gather(mass_, positions);
  const KernelSums sums(sums_.kernel(), tree, tree);
  Kirwls part(*this, sums, mass, positions);

  const Buffer<double> first_counts = part.counts_;
  const auto drift = [&] {
    const Ramp now(part, std::get<HampelKnots>(rule(part)));
    double farthest = 0;
    for (std::size_t i = 0; i < positions.size(); ++i)
      farthest = std::max(farthest, std::abs(part.counts_[i] - first_counts[i]));
    return farthest + std::max(std::abs(now.low - start.low), std::abs(now.high - start.high));
  };
  // There is no use in settling further than the weights that are held would move.
  const double enough = std::max(stopping.tol * total_ / total_mass_ / 4, largest(held_moves));
  while (part.n_iter_ + 1 < stopping.max_iter) {
    const double move = part.propose(rule);
    if (move <= enough || !part.any_weight()) break;
    part.step(move);
    if (kSafety * drift() > margin) break;
  }
  if (part.n_iter_ == n_iter_) return false;

  n_iter_ = part.n_iter_;
  for (std::size_t i = 0; i < positions.size(); ++i) {
    wanted_[positions[i]] = part.applied_[i];
    block_moves_[positions[i] / SourceList::kBlock] = 1;
  }
  apply(moves_above(0));
  return true;
}

}  // namespace rkpd
