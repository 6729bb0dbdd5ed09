#include "density/defaults/default_loss.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <stdexcept>
#include <utility>

#include "density/defaults/clutter.hpp"
#include "density/defaults/halo.hpp"
#include "density/defaults/rejected_sites.hpp"
#include "density/hampel_rules.hpp"

namespace rkpd {
namespace {

// Ramps here are in the units of `Counts`, until `in_weights`. The constants were chosen on scenes like those
// of bench/recovery.py, with other seeds than it reports.

// A site with a smaller count has no neighbour within three bandwidths.
constexpr double kAlone = 0.01;
// Up to three dimensions a sparse group around a dense one may well be a ring or a shell.
constexpr std::size_t kFewestHaloDims = 4;
// There a kernel reaches across the cloud, so even a far point has this share of the features' count.
constexpr double kFarShare = 0.01;
// The lower ramp ends at this share of the clutter's count, plus its noise. The edge of a kept region has
// half that count, so under a much lower ramp the region would grow into the clutter.
constexpr double kLowerShare = 0.75;

// The square root of the count, but less where a clutter point has hardly ever a neighbour.
double noise_of(double clutter) { return clutter / std::sqrt(clutter + 0.15); }

CountRamp ramp_up_to(double full, double clutter) { return {full - 0.5 - 2 * noise_of(clutter), full}; }

CountRamp ramp_between(double clutter, double features) {
  const double noise = noise_of(clutter);
  const double needed = std::max(1.35 * clutter + 1.6 * noise, kAlone);
  // A feature's edge has half its count, and its thin spots lie some standard deviations down.
  const double bearable = std::min(0.47 * features + noise, features - 1.7 * std::sqrt(features));
  return ramp_up_to(std::min(needed, bearable), clutter);
}

// A lower ramp keeps more clutter beside the features, so it serves only where the usual one erased a
// feature. It would not clear clutter from the plain KDE, so its first step is that of the usual ramp.
std::optional<CountRamp> lower_ramp(CountRamp usual, double expected_clutter, const RejectedSites& rejected) {
  const double clutter = std::max(expected_clutter, rejected.median_count());
  CountRamp ramp = ramp_up_to(kLowerShare * clutter + noise_of(clutter), clutter);
  ramp.first_lift = usual.full - ramp.full;
  if (ramp.full < kAlone || ramp.first_lift <= 0 || !rejected.hold_a_feature(clutter)) return {};
  return ramp;
}

// For points far from all features, in many dimensions.
CountRamp halo_ramp(const Sites& sites, const Counts& counts, double features) {
  return find_halo(sites, counts).value_or(CountRamp{kFarShare * features / 2, kFarShare * features});
}

// The solver's counts include a point's own weight.
CountRamp in_weights(CountRamp ramp, double unit_weight) {
  return {unit_weight * (1 + ramp.zero), unit_weight * (1 + ramp.full), unit_weight * ramp.first_lift};
}

// That of the Gaussian with the kernel's volume.
double gaussian_bandwidth(const ScaledKernel& kernel, std::size_t dim) {
  return std::exp(kernel.log_volume(dim) / dim) / std::sqrt(2 * std::numbers::pi);
}

RampFit iterate(Kirwls solver, CountRamp ramp, const Stopping& stopping) {
  const auto rule = [&](const Kirwls& state) {
    const double lift = state.n_iter() == 0 ? ramp.first_lift : 0;
    return knots_at_counts(state, {ramp.zero + lift, ramp.full + lift});
  };
  if (!solver.iterate(rule, stopping)) {
    // Nothing stood out from the clutter, so nothing tells clutter from signal.
    ramp = kKeepAll;
    solver.iterate(rule, stopping);
  }
  return {std::move(solver), ramp};
}

}  // namespace

RampFit fit_ramp(const KernelSums& sums, std::span<const double> mass, CountRamp ramp,
                 const Stopping& stopping) {
  return iterate(Kirwls(sums, mass), ramp, stopping);
}

RampFit fit_default_loss(const KernelSums& sums, std::span<const double> mass, std::optional<Survey> survey,
                         const Stopping& stopping) {
  if (!survey) throw std::logic_error("the default loss needs a survey");
  Kirwls plain(sums, mass);
  const Counts counts(survey->sites, sums, plain.counts());
  const std::size_t dim = survey->background.dim();
  const double bandwidth = gaussian_bandwidth(sums.kernel(), dim);
  const double clutter = clutter_count(*survey, counts, bandwidth / survey->sites.scale());
  const double features = counts.features(clutter);
  const CountRamp usual = ramp_between(clutter, features);
  const CountRamp halo = dim >= kFewestHaloDims ? halo_ramp(survey->sites, counts, features) : kKeepAll;
  survey.reset();
  const double unit = counts.unit_weight();
  if (usual.full <= 0) return iterate(std::move(plain), kKeepAll, stopping);
  if (halo.full > usual.full) return iterate(std::move(plain), in_weights(halo, unit), stopping);

  std::optional<RampFit> fit = iterate(std::move(plain), in_weights(usual, unit), stopping);
  const auto lower = lower_ramp(usual, clutter, {fit->solver, sums.tree(), counts, bandwidth, dim});
  if (!lower) return std::move(*fit);
  fit.reset();
  return fit_ramp(sums, mass, in_weights(*lower, unit), stopping);
}

}  // namespace rkpd
