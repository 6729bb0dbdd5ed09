#include "density/robust_fit.hpp"

#include "density/defaults/clutter.hpp"
#include "density/hampel_rules.hpp"
#include "support/arrays.hpp"

namespace rkpd {
namespace {

void iterate_with(const WeightFunction& phi, const Stopping& stopping, Kirwls& solver) {
  require(
      solver.iterate([&](const Kirwls&) { return phi; }, stopping),
      "Hampel's last knot is below every residual, so no point keeps any weight; residuals here are near ",
      residual(-solver.squared_norm()), ", so raise the knots, or use Hampel() to fit them");
}

Hampel fit_ramp(CountRamp ramp, const Stopping& stopping, Kirwls& solver, DensityFit& fit) {
  const auto rule = [&](const Kirwls& state) { return knots_at_counts(state, ramp); };
  if (!solver.iterate(rule, stopping)) {
    // Nothing stood out from the clutter, so nothing tells clutter from signal.
    ramp = kKeepAll;
    solver.iterate(rule, stopping);
  }
  fit.count_ramp = {ramp.zero, ramp.full};
  return knots_at_counts(solver, ramp).loss();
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

}  // namespace

Kirwls robust_fit(Points points, const KernelSums& sums, std::span<const double> mass, const Loss& loss,
                  const Stopping& stopping, DensityFit& fit, std::optional<Survey> survey) {
  const Stage stage("fitting the weights");
  Kirwls solver(sums, mass);
  const auto* hampel = std::get_if<Hampel>(&loss);
  if (hampel && (hampel->knots || hampel->quantiles)) {
    fit.loss = fit_from_median(*hampel, stopping, solver);
    fit.knot_quantiles = hampel->quantiles;
  } else if (hampel && fit.count_ramp) {
    fit.loss = fit_ramp({(*fit.count_ramp)[0], (*fit.count_ramp)[1]}, stopping, solver, fit);
  } else if (hampel) {
    if (!survey) survey.emplace(points, fit.sample_weight);
    const CountRamp ramp = fit_clutter(*survey, sums, solver.counts());
    survey.reset();
    fit.loss = fit_ramp(ramp, stopping, solver, fit);
  } else {
    iterate_with(weight_function(loss), stopping, solver);
    fit.loss = loss;
  }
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
