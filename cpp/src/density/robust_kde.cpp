#include <optional>
#include <utility>

#include "density/defaults/default_bandwidth.hpp"
#include "density/defaults/placeholders.hpp"
#include "density/isolation.hpp"
#include "density/kernel_density.hpp"
#include "density/robust_fit.hpp"
#include "rkpd/density.hpp"
#include "support/arrays.hpp"

namespace rkpd {
namespace {

// Scaled so that the positive weights have mean 1, which keeps kernel counts in units of points.
std::vector<double> relative_mass(std::span<const double> sample_weight) {
  std::vector<double> mass(sample_weight.begin(), sample_weight.end());
  const double heaviest = largest(mass);
  double total = 0, count = 0;
  for (double& value : mass) {
    value /= heaviest;
    total += value;
    count += value > 0;
  }
  for (double& value : mass) value *= count / total;
  return mass;
}

ScaledKernel with_default_bandwidth(ScaledKernel kernel, const Survey& survey) {
  kernel.bandwidth = default_bandwidth(survey) / standard_deviation(kernel.kind, survey.sites.dim());
  check_kernel(kernel);
  return kernel;
}

std::vector<double> plain_weights(std::size_t size, std::span<const double> mass) {
  const double total = mass.empty() ? size : std::reduce(mass.begin(), mass.end());
  std::vector<double> weights = large_vector<double>(size);
  for_each_index(size, [&](std::size_t i) { weights[i] = (mass.empty() ? 1 : mass[i]) / total; });
  return weights;
}

std::vector<std::string> warnings_about(Points points, const ScaledKernel& kernel, const DensityFit& fit) {
  std::vector<std::string> warnings;
  if (!fit.converged)
    warnings.push_back(join("KIRWLS did not converge in ", fit.n_iter, " steps; raise max_iter or tol"));
  if (every_point_alone(points, fit.sample_weight, kernel)) {
    warnings.push_back(
        join("at bandwidth ", kernel.bandwidth,
             " every point is alone, so the density has one bump for each; use a larger bandwidth"));
  }
  return warnings;
}

Density fit_density(Points points, const DensityOptions& options, const Loss& loss) {
  check_sample(points, options.sample_weight);
  check_loss(loss);
  ScaledKernel kernel{options.kernel, options.bandwidth.value_or(1), options.tol};
  check_kernel(kernel);
  require(options.max_iter >= 1, "max_iter is ", options.max_iter, "; it must be at least 1");
  require_memory(points.size() * (60.0 + 16 * points.dim), "the fit", "take a sample of the points");

  DensityFit fit;
  fit.sample_weight = relative_mass(options.sample_weight);
  std::vector<double> trusted;
  if (is_default(loss) || !options.bandwidth) trusted = without_placeholders(points, fit.sample_weight);
  std::optional<Survey> survey;
  if ((is_default(loss) && !count_ramp(loss)) || !options.bandwidth) {
    const Stage stage("surveying the cloud");
    survey.emplace(points, trusted);
    if (!options.bandwidth) kernel = with_default_bandwidth(kernel, *survey);
  }
  fit.kernel = kernel.kind;
  fit.bandwidth = kernel.bandwidth;
  fit.tol = kernel.tol;
  if (std::holds_alternative<Squared>(loss)) {
    fit.weights = plain_weights(points.size(), fit.sample_weight);
  } else {
    const KdTree tree = summation_tree(points, kernel);
    const Buffer<double> mass = to_tree_order(tree, is_default(loss) ? trusted : fit.sample_weight);
    const KernelSums sums(kernel, tree, tree);
    fit.weights = density_weights(
        tree, robust_fit(sums, mass, loss, {options.tol, options.max_iter}, fit, std::move(survey)));
  }

  fit.warnings = warnings_about(points, kernel, fit);
  return Density(std::make_shared<KernelDensity>(points, std::move(fit)));
}

}  // namespace

Density robust_kde(Points points, const DensityOptions& options, const Execution& execution) {
  const ExecutionScope scope(execution);
  return fit_density(points, options, options.loss.value_or(Hampel{}));
}

Density kde(Points points, const DensityOptions& options, const Execution& execution) {
  const ExecutionScope scope(execution);
  require(std::holds_alternative<Squared>(options.loss.value_or(Squared{})),
          "kde takes no loss; use robust_kde");
  return fit_density(points, options, Squared{});
}

KernelDistance kernel_distance(Points points, const DensityOptions& options, const Execution& execution) {
  const ExecutionScope scope(execution);
  return KernelDistance(fit_density(points, options, options.loss.value_or(Squared{})));
}

}  // namespace rkpd
