#include "density/robust_fit.hpp"

#include "density/defaults/default_loss.hpp"
#include "density/hampel_rules.hpp"
#include "support/arrays.hpp"

namespace rkpd {
namespace {

void iterate_with(const WeightFunction& phi, const Stopping& stopping, Kirwls& solver) {
  if (solver.iterate([&](const Kirwls&) { return phi; }, stopping)) return;
  throw AllRejected(join(
      "Hampel's last knot is below every residual, so no point keeps any weight; residuals here are near ",
      residual(-solver.squared_norm()), ", so raise the knots, or use Hampel() to fit them"));
}

// Hampel's objective is not convex, so the start matters. This is the start that Kim and Scott take.
Hampel fit_from_median(const Hampel& loss, const Stopping& stopping, Kirwls& solver) {
  iterate_with(Absolute{}, stopping, solver);
  if (!loss.quantiles) {
    iterate_with(weight_function(loss), stopping, solver);
    return loss;
  }
  const HampelKnots knots = knots_at_quantiles(solver, *loss.quantiles, stopping.tol);
  iterate_with(knots, stopping, solver);
  return knots.loss();
}

Kirwls fit_given_loss(const KernelSums& sums, std::span<const double> mass, const Loss& loss,
                      const Stopping& stopping, DensityFit& fit) {
  Kirwls solver(sums, mass);
  if (const auto* hampel = std::get_if<Hampel>(&loss)) {
    fit.loss = fit_from_median(*hampel, stopping, solver);
    fit.knot_quantiles = hampel->quantiles;
  } else {
    iterate_with(weight_function(loss), stopping, solver);
    fit.loss = loss;
  }
  return solver;
}

Kirwls fit_count_ramp(const KernelSums& sums, std::span<const double> mass, std::optional<CountRamp> given,
                      std::optional<Survey> survey, const Stopping& stopping, DensityFit& fit) {
  RampFit found = given ? fit_ramp(sums, mass, *given, stopping)
                        : fit_default_loss(sums, mass, std::move(survey), stopping);
  Hampel loss = knots_at_counts(found.solver, found.ramp).loss();
  loss.ramp = {found.ramp.zero, found.ramp.full, found.ramp.first_lift};
  fit.loss = loss;
  return std::move(found.solver);
}

}  // namespace

bool is_default(const Loss& loss) {
  const auto* hampel = std::get_if<Hampel>(&loss);
  return hampel && (hampel->ramp || (!hampel->knots && !hampel->quantiles));
}

std::optional<CountRamp> count_ramp(const Loss& loss) {
  const auto* hampel = std::get_if<Hampel>(&loss);
  if (!hampel || !hampel->ramp) return {};
  const auto [zero, full, first_lift] = *hampel->ramp;
  return CountRamp{zero, full, first_lift};
}

Kirwls robust_fit(const KernelSums& sums, std::span<const double> mass, const Loss& loss,
                  const Stopping& stopping, DensityFit& fit, std::optional<Survey> survey) {
  const Stage stage("fitting the weights");
  Kirwls solver = is_default(loss)
                      ? fit_count_ramp(sums, mass, count_ramp(loss), std::move(survey), stopping, fit)
                      : fit_given_loss(sums, mass, loss, stopping, fit);
  fit.n_iter = solver.n_iter();
  fit.converged = solver.converged();
  fit.squared_norm = solver.squared_norm();
  return solver;
}

std::vector<double> density_weights(const KdTree& tree, const Kirwls& solver) {
  const std::span<const double> wanted = solver.weights();
  const double total = parallel_sum(tree.size(), kCheapGrain, [&](std::size_t begin, std::size_t end) {
    double part = 0;
    for (std::size_t i = begin; i < end; ++i) part += solver.mass(i) * wanted[i];
    return part;
  });
  std::vector<double> weights = large_vector<double>(tree.size());
  for_each_index(tree.size(),
                 [&](std::size_t i) { weights[tree.rows()[i]] = solver.mass(i) * wanted[i] / total; });
  return weights;
}

}  // namespace rkpd
