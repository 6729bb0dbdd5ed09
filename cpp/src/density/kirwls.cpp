#include "density/kirwls.hpp"

#include <limits>

#include "support/arrays.hpp"

namespace rkpd {
namespace {

// After a few steps, a few weights on Hampel's ramp move far more than all the rest. Moves below this share
// of the largest wait until they matter, so such a step sums only a few sources. It is a partial step of the
// same descent, with the same fixed points.
constexpr double kWaitingShare = 1e-3;
constexpr std::size_t kBlock = SourceList::kBlock;
constexpr std::size_t kGrain = kCheapGrain / 2;
constexpr double kUnknownMove = std::numeric_limits<double>::infinity();

std::size_t block_count(std::size_t size) { return (size + kBlock - 1) / kBlock; }

}  // namespace

Kirwls::Kirwls(const KernelSums& sums, std::span<const double> mass)
    : sums_(sums),
      mass_(mass),
      applied_(sums.tree().size()),
      wanted_(applied_.size()),
      counts_(applied_.size()),
      block_moves_(block_count(applied_.size()), kUnknownMove),
      total_mass_(mass.empty() ? applied_.size() : std::reduce(mass.begin(), mass.end())) {
  for_each_index(wanted_.size(), [&](std::size_t i) {
    applied_[i] = counts_[i] = 0;
    wanted_[i] = 1;
  });
  apply(moves_above(0));
  full_cost_ = last_cost_;
}

Kirwls::Kirwls(const Kirwls& whole, const KernelSums& sums, std::span<const double> mass,
               std::span<const Row> positions)
    : sums_(sums),
      mass_(mass),
      applied_(gather(whole.applied_, positions)),
      wanted_(positions.size()),
      counts_(gather(whole.counts_, positions)),
      block_moves_(block_count(positions.size())),
      total_(whole.total_),
      product_(whole.product_),
      total_mass_(whole.total_mass_),
      full_cost_(sums.cost(moves_.fill(positions.size(), [](std::size_t) { return 1.0; }))),
      n_iter_(whole.n_iter_) {}

bool Kirwls::iterate(const Rule& rule, const Stopping& stopping) {
  // The first steps move too many weights to narrow down, and a try that gains little is not repeated at
  // once.
  int pause = 1;
  for (int next_try = n_iter_ + 2;;) {
    const double largest_move = propose(rule);
    if (!any_weight()) return false;
    if (settled(largest_move, stopping)) return true;
    if (n_iter_ >= next_try) {
      const int before = n_iter_;
      const bool stepped = step_near_ramp(rule, stopping);
      if (n_iter_ < before + 3) next_try = n_iter_ + pause++;
      if (stepped) continue;
    }
    step(largest_move);
  }
}

template <class Phi>
double Kirwls::propose(const Phi& phi) {
  const double norm = squared_norm(), per_count = 2 / total_;
  double scale = 1;
  if constexpr (!std::is_same_v<Phi, HampelKnots>) {
    // Only ratios matter, so the total is held. Where most of the mass lies at one place, its phi swings by
    // orders of magnitude, and the errors of such moves would swamp the counts.
    scale = total_mass_ / parallel_sum(counts_.size(), kGrain, [&](std::size_t begin, std::size_t end) {
              double total = 0;
              for (std::size_t i = begin; i < end; ++i)
                wanted_[i] = weight(phi, norm - per_count * counts_[i]);
              for (std::size_t i = begin; i < end; ++i) total += mass(i) * wanted_[i];
              return total;
            });
  }
  const auto reweigh = simd::kernels<simd::HampelKernels>().reweigh;
  parallel_for(block_moves_.size(), kGrain / kBlock, [&](std::size_t first, std::size_t last) {
    for (std::size_t block = first; block < last; ++block) {
      const std::size_t begin = block * kBlock, end = std::min(begin + kBlock, counts_.size());
      double move = 0;
      if constexpr (std::is_same_v<Phi, HampelKnots>) {
        move = reweigh(phi.shape(), norm, per_count, &counts_[begin], &applied_[begin], &wanted_[begin],
                       end - begin);
      } else {
        for (std::size_t i = begin; i < end; ++i) {
          wanted_[i] *= scale;
          move = std::max(move, std::abs(wanted_[i] - applied_[i]));
        }
      }
      if (!mass_.empty()) {
        move = 0;
        for (std::size_t i = begin; i < end; ++i)
          move = std::max(move, mass_[i] > 0 ? std::abs(wanted_[i] - applied_[i]) : 0);
      }
      block_moves_[block] = move;
    }
  });
  return largest(block_moves_);
}

double Kirwls::propose(const Rule& rule) {
  return std::visit([&](const auto& phi) { return propose(phi); }, rule(*this));
}

bool Kirwls::any_weight() const {
  for (std::size_t i = 0; i < wanted_.size(); ++i) {
    if (mass(i) * wanted_[i] > 0) return true;
  }
  return false;
}

// The proposal is the last step, whose weights are returned without their sums.
bool Kirwls::settled(double largest_move, const Stopping& stopping) {
  converged_ = largest_move * total_mass_ / total_ <= stopping.tol;
  if (!converged_ && n_iter_ + 1 < stopping.max_iter) return false;
  n_iter_ = std::min(n_iter_ + 1, stopping.max_iter);
  return true;
}

void Kirwls::step(double largest_move) {
  const Sources large = moves_above(kWaitingShare * largest_move);
  apply(sums_.cost(large) < full_cost_ / 2 ? large : moves_above(0));
  ++n_iter_;
}

Sources Kirwls::moves_above(double threshold) {
  return moves_.fill(
      wanted_.size(),
      [&](std::size_t i) {
        const double move = wanted_[i] - applied_[i];
        return std::abs(move) > threshold ? mass(i) * move : 0.0;
      },
      [&](std::size_t block) { return block_moves_[block] > threshold; });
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
  last_cost_ = sums_.add(moves, counts_);
  product_ += dot_counts(moves);
  total_ += parallel_sum(moves.size(), kGrain, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) applied_[moves.positions[i]] = wanted_[moves.positions[i]];
    return std::reduce(moves.weights.begin() + begin, moves.weights.begin() + end);
  });
}

}  // namespace rkpd
