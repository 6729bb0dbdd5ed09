#pragma once

#include <functional>
#include <span>
#include <vector>

#include "density/sums/kernel_sums.hpp"
#include "density/weight_function.hpp"

namespace rkpd {

struct Stopping {
  double tol;
  int max_iter;
};

/// Kernelised iteratively re-weighted least squares (Kim and Scott, 2012). Arrays are in tree order. The
/// density is f = sum_j m_j u_j K(., x_j) / total, for sample weights m and the loss's weights u.
class Kirwls {
 public:
  /// The loss for the next step, which may follow the present total and norm.
  using Rule = std::function<WeightFunction(const Kirwls&)>;

  /// Starts from the plain KDE. An empty `mass` is all 1. It keeps references to both arguments.
  Kirwls(const KernelSums& sums, std::span<const double> mass);

  /// Steps until no weight would move by `tol` of their mean, or `max_iter` steps are done in all.
  /// Returns false, and stays at the last state, if a step would leave no weight at all.
  bool iterate(const Rule& rule, const Stopping& stopping);

  std::span<const double> mass() const { return mass_; }
  double mass(std::size_t i) const { return mass_.empty() ? 1 : mass_[i]; }
  /// The weighted kernel counts, total * f(x_i).
  std::span<const double> counts() const { return counts_; }
  double total() const { return total_; }
  double squared_norm() const { return product_ / (total_ * total_); }
  double excess_at_count(double count) const { return excess_at(count / total_, squared_norm()); }
  /// The weights u that the loss asks for at the present state.
  std::span<const double> weights() const { return wanted_; }
  int n_iter() const { return n_iter_; }
  bool converged() const { return converged_; }

 private:
  /// The state of `whole` at some of its positions, with every other weight held.
  Kirwls(const Kirwls& whole, const KernelSums& sums, std::span<const double> mass,
         std::span<const Row> positions);

  template <class Phi>
  double propose(const Phi& phi);
  double propose(const Rule& rule);
  bool any_weight() const;
  bool settled(double largest_move, const Stopping& stopping);
  void step(double largest_move);
  bool step_near_ramp(const Rule& rule, const Stopping& stopping);
  Sources moves_above(double threshold);
  void apply(Sources moves);
  double dot_counts(Sources sources) const;

  const KernelSums& sums_;
  std::span<const double> mass_;
  Buffer<double> applied_;  // The weights u that the counts reflect.
  Buffer<double> wanted_;
  Buffer<double> counts_;
  std::vector<double> block_moves_;  // The largest |wanted - applied| in each block of a SourceList.
  SourceList moves_;
  double total_ = 0;
  double product_ = 0;  // sum_i m_i u_i counts_i
  double total_mass_ = 0;
  double full_cost_ = 0;
  double last_cost_ = 0;
  int n_iter_ = 0;
  bool converged_ = true;
};

}  // namespace rkpd
