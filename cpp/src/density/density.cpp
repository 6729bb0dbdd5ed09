#include "rkpd/density.hpp"

#include <cmath>
#include <limits>
#include <numeric>

#include "density/kernel_density.hpp"
#include "density/weight_function.hpp"
#include "support/arrays.hpp"
#include "support/checks.hpp"

namespace rkpd {
namespace {

std::shared_ptr<const KernelDensity> checked_filter(Points points, DensityFit fit) {
  check_sample(points, fit.weights);
  require(!fit.weights.empty() && (fit.sample_weight.empty() || fit.sample_weight.size() == points.size()),
          "the fit does not hold one weight for each of the ", points.size(), " points");
  check_sample(points, fit.sample_weight);
  const double total = std::reduce(fit.weights.begin(), fit.weights.end());
  require(std::abs(total - 1) < 1e-6, "the fit's weights sum to ", total, "; they must sum to 1");
  if (fit.squared_norm) check_positive(*fit.squared_norm, "the fit's squared_norm");
  check_kernel({fit.kernel, fit.bandwidth, fit.tol});
  check_loss(fit.loss);
  return std::make_shared<KernelDensity>(points, std::move(fit));
}

double mass_of(const DensityFit& fit, std::size_t row) {
  return fit.sample_weight.empty() ? 1 : fit.sample_weight[row];
}

std::vector<double> unit_values(const KernelDensity& density, Points query) {
  check_query(density, query);
  std::vector<double> values = large_vector<double>(query.size());
  if (!values.empty()) density.sums(query, 1, values);
  return values;
}

}  // namespace

Density::Density(Points points, DensityFit fit) : Density(checked_filter(points, std::move(fit))) {}
Density::Density(const std::shared_ptr<const KernelDensity>& filter) : FilterFunction(filter) {}

const DensityFit& Density::fit() const { return KernelDensity::of(*this).fit(); }

std::vector<std::size_t> Density::rejected() const {
  const DensityFit& result = fit();
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < result.weights.size(); ++row) {
    if (result.weights[row] == 0 && mass_of(result, row) > 0) rows.push_back(row);
  }
  return rows;
}

double Density::rejected_share() const {
  const DensityFit& result = fit();
  double lost = 0, total = 0;
  for (std::size_t row = 0; row < result.weights.size(); ++row) {
    total += mass_of(result, row);
    if (result.weights[row] == 0) lost += mass_of(result, row);
  }
  return lost / total;
}

std::vector<double> Density::log_density(Points query, const Execution& execution) const {
  const ExecutionScope scope(execution);
  const KernelDensity& density = KernelDensity::of(*this);
  std::vector<double> values = unit_values(density, query);
  const double log_volume = density.kernel().log_volume(query.dim);
  for_each_index(values.size(), [&](std::size_t i) {
    values[i] = std::log(std::max(values[i], std::numeric_limits<double>::min())) - log_volume;
  });
  return values;
}

std::vector<double> Density::inlyingness(Points query, const Execution& execution) const {
  const ExecutionScope scope(execution);
  const KernelDensity& density = KernelDensity::of(*this);
  std::vector<double> values = unit_values(density, query);
  const double norm = density.squared_norm();
  std::visit(
      [&](const auto& phi) {
        const double scale = weight_scale(phi, norm);
        for (double& value : values) value = std::min(1.0, scale * weight(phi, excess_at(value, norm)));
      },
      weight_function(loss()));
  return values;
}

}  // namespace rkpd
