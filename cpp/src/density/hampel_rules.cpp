#include "density/hampel_rules.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "density/weighted_quantile.hpp"

namespace rkpd {
namespace {

// Interpolates between residuals. The lightest point counts as one row, so equal weights give NumPy's
// quantiles and whole weights act as repeated rows.
std::array<double, 3> excess_quantiles(const Kirwls& fit, const std::array<double, 3>& quantiles) {
  Buffer<Weighted> items;
  items.reserve(fit.counts().size());
  double lightest = std::numeric_limits<double>::infinity(), total = 0;
  for (std::size_t i = 0; i < fit.counts().size(); ++i) {
    if (fit.mass(i) == 0) continue;
    items.push_back({fit.excess_at_count(fit.counts()[i]), fit.mass(i)});
    lightest = std::min(lightest, fit.mass(i));
    total += fit.mass(i);
  }
  lightest = std::max(lightest, total * 1e-12);
  const double last_row = total / lightest - 1;
  std::vector<double> rows;
  for (const double quantile : quantiles)
    rows.insert(rows.end(), {std::floor(quantile * last_row), std::floor(quantile * last_row) + 1});
  std::sort(rows.begin(), rows.end());
  std::vector<double> values(rows.size());
  std::transform(rows.begin(), rows.end(), values.begin(),
                 [&](double row) { return (row + 0.5) * lightest; });
  select_by_mass(items, values);

  const auto above_one = [&](double row) {
    const double excess = values[std::find(rows.begin(), rows.end(), row) - rows.begin()];
    return excess / (1 + residual(excess));
  };
  std::array<double, 3> excesses{};
  for (std::size_t k = 0; k < 3; ++k) {
    const double row = quantiles[k] * last_row, whole = std::floor(row);
    const double offset = std::lerp(above_one(whole), above_one(whole + 1), row - whole);
    excesses[k] = offset * (2 + offset);
  }
  return excesses;
}

}  // namespace

HampelKnots knots_at_counts(const Kirwls& fit, CountRamp ramp) {
  const double full = fit.excess_at_count(ramp.full);
  return {full, full, fit.excess_at_count(ramp.zero)};
}

// Residuals tie where points are alone or evenly spaced. Tied points must share one fate, which the error of
// the sums must not decide: they are kept if they reach down to the first knot, and else rejected.
HampelKnots knots_at_quantiles(const Kirwls& fit, const std::array<double, 3>& quantiles, double tol) {
  const auto [first, b, c] = excess_quantiles(fit, quantiles);
  // A squared residual below `tol` is all error. A knot there would let that error set the heaviest weight.
  const double a = std::max(first, tol - 1);
  const double error = 2 * tol * (fit.squared_norm() - c);
  if (c - a < 2 * error) return {c + error, c + error, c + 2 * error};
  if (c - b < error) return {a, c - 2 * error, c - error};
  return {a, b, c};
}

}  // namespace rkpd
