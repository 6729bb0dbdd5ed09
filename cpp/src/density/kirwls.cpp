#include "density/kirwls.hpp"

#include "support/arrays.hpp"

namespace rkpd {
namespace {

// After a few steps, a few weights on Hampel's ramp move far more than all the rest. Moves below this share
// of the largest wait until they matter, so such a step sums only a few sources. It is a partial step of the
// same descent, with the same fixed points.
constexpr double kWaitingShare = 1e-3;
constexpr std::size_t kGrain = kCheapGrain / 2;

}  // namespace

Kirwls::Kirwls(const KernelSums& sums, std::span<const double> mass)
    : sums_(sums),
      mass_(mass),
      applied_(sums.tree().size()),
      wanted_(applied_.size(), 1.0),
      counts_(applied_.size()) {
  fill_zeros(applied_);
  fill_zeros(counts_);
  const Sources all = moves_above(0);
  full_cost_ = sums_.cost(all);
  apply(all);
  total_mass_ = total_;
}

void Kirwls::restart(std::span<const double> weights) {
  std::copy(weights.begin(), weights.end(), wanted_.begin());
  apply(moves_above(0));
}

template <class Phi>
Kirwls::Proposal Kirwls::propose(const Phi& phi) {
  const double norm = squared_norm(), per_count = 1 / total_;
  // Only ratios of weights matter. Taking the mean excess, -|f|^2, to weight 1 keeps the moves small.
  const double scale = std::is_same_v<Phi, HampelKnots> ? 1 : 1 / weight(phi, -norm);
  const auto parts = parallel_map(counts_.size(), kGrain, [&](std::size_t begin, std::size_t end) {
    const Phi local = phi;
    Proposal part;
    for (std::size_t i = begin; i < end; ++i) {
      const double wanted = mass(i) > 0 ? scale * weight(local, excess_at(counts_[i] * per_count, norm)) : 1;
      wanted_[i] = wanted;
      if (mass(i) == 0) continue;
      part.largest_move = std::max(part.largest_move, std::abs(wanted - applied_[i]));
      part.any_weight |= wanted > 0;
    }
    return part;
  });
  return std::accumulate(parts.begin(), parts.end(), Proposal{}, [](Proposal a, Proposal b) {
    return Proposal{std::max(a.largest_move, b.largest_move), a.any_weight || b.any_weight};
  });
}

bool Kirwls::iterate(const Rule& rule, const Stopping& stopping) {
  for (;; ++n_iter_) {
    const Proposal proposal = std::visit([&](const auto& phi) { return propose(phi); }, rule(*this));
    if (!proposal.any_weight) return false;
    const double move = proposal.largest_move * total_mass_ / total_;
    converged_ = move <= stopping.tol;
    if (converged_ || n_iter_ + 1 >= stopping.max_iter) {
      n_iter_ = std::min(n_iter_ + 1, stopping.max_iter);
      return true;
    }
    checkpoint();
    const Sources large = moves_above(kWaitingShare * proposal.largest_move);
    apply(sums_.cost(large) < full_cost_ / 2 ? large : moves_above(0));
  }
}

Sources Kirwls::moves_above(double threshold) {
  return moves_.fill(wanted_.size(), [&](std::size_t i) {
    const double move = wanted_[i] - applied_[i];
    return std::abs(move) > threshold ? mass(i) * move : 0.0;
  });
}

double Kirwls::dot_counts(Sources sources) const {
  return parallel_sum(sources.size(), kGrain, [&](std::size_t begin, std::size_t end) {
    const Sources part = sources.part(begin, end);
    return std::transform_reduce(part.weights.begin(), part.weights.end(), part.positions.begin(), 0.0,
                                 std::plus<>(),
                                 [&](double move, Row position) { return move * counts_[position]; });
  });
}

// With counts g = K w, a move d changes w.g by d.g before it plus d.g after it, as K is symmetric.
void Kirwls::apply(Sources moves) {
  product_ += dot_counts(moves);
  sums_.add(moves, counts_);
  product_ += dot_counts(moves);
  total_ += parallel_sum(moves.size(), kGrain, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) applied_[moves.positions[i]] = wanted_[moves.positions[i]];
    return std::reduce(moves.weights.begin() + begin, moves.weights.begin() + end);
  });
}

}  // namespace rkpd
