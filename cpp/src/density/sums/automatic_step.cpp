// No place is further than half a cell's diagonal from a node, and over a distance r a Gaussian loses at most
// 1 - exp(-r^2 / 2) of its peak. The narrow terms of a Matern kernel matter only as far as their peaks stand
// out.

#include "density/sums/automatic_step.hpp"

#include <cmath>

#include "density/sums/automatic_grid.hpp"
#include "density/sums/kernel_sums.hpp"
#include "support/arrays.hpp"

namespace rkpd {
namespace {

// The share of the accuracy that may go to terms whose peaks are only bounded.
constexpr double kUnmeasuredShare = 0.15;

struct Peaks {
  std::vector<double> of_terms;
  double of_total = 0;
};

Peaks even_peaks(std::span<const GaussianTerm> terms, std::size_t dim) {
  Peaks peaks;
  for (const GaussianTerm& term : terms) {
    peaks.of_terms.push_back(term.weight * std::pow(term.kernel.bandwidth / terms[0].kernel.bandwidth, dim));
    peaks.of_total += peaks.of_terms.back();
  }
  return peaks;
}

// No Gaussian sum is above a wider one. That bound serves once the terms that are left are light.
Peaks measure_peaks(std::span<const GaussianTerm> terms, const KdTree& tree,
                    std::span<const double> weights) {
  const Buffer<double> ordered = to_tree_order(tree, weights);
  Buffer<double> total(tree.size(), 0.0);
  Peaks peaks;
  double peak = 1, weight_left = 1;
  for (const GaussianTerm& term : terms) {
    if (weight_left * peak > kUnmeasuredShare * automatic_accuracy(tree.dim()) * peaks.of_total) {
      const Buffer<double> sums = KernelSums(term.kernel, tree, tree)(ordered);
      for_each_index(sums.size(), [&](std::size_t i) { total[i] += term.weight * sums[i]; });
      peak = largest(sums);
      peaks.of_total = largest(total);
    }
    peaks.of_terms.push_back(term.weight * peak);
    weight_left -= term.weight;
  }
  return peaks;
}

double step_with_half_diagonal(double distance, std::size_t dim) { return 2 / std::sqrt(dim) * distance; }

double step_for(const ScaledKernel& kernel, std::span<const GaussianTerm> terms, const Peaks& peaks,
                std::size_t dim) {
  for (double distance = kernel.bandwidth;; distance *= 0.95) {
    double loss = 0;
    for (std::size_t k = 0; k < terms.size(); ++k)
      loss += peaks.of_terms[k] * (1 - terms[k].kernel(distance));
    if (loss <= automatic_accuracy(dim) * peaks.of_total) return step_with_half_diagonal(distance, dim);
  }
}

}  // namespace

double automatic_step(const ScaledKernel& kernel, Points points, std::span<const double> weights) {
  const std::size_t dim = points.dim;
  if (kernel.kind == Kernel::gaussian)
    return step_with_half_diagonal(std::sqrt(2 * automatic_accuracy(dim)) * kernel.bandwidth, dim);

  const std::vector<GaussianTerm> terms =
      gaussian_terms({kernel.kind, kernel.bandwidth, automatic_accuracy(dim)}, dim);
  // Measuring takes long, so a grid that is too large even at the step of an even cloud is refused first.
  static_cast<void>(
      AutomaticGrid(kernel, step_for(kernel, terms, even_peaks(terms, dim), dim), points, weights));
  return step_for(kernel, terms, measure_peaks(terms, summation_tree(points, kernel), weights), dim);
}

}  // namespace rkpd
