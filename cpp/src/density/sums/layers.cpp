#include "density/sums/layers.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <span>
#include <utility>

namespace rkpd {
namespace {

// Enough for the smallest tolerance, at which the coefficients fall to the size of rounding errors.
constexpr std::size_t kChebyshevPoints = 48;
constexpr double kRoundingError = 1e-15;

template <class Function>
std::vector<double> chebyshev_series(const Function& function, double tol) {
  std::vector<double> series(kChebyshevPoints);
  for (std::size_t i = 0; i < kChebyshevPoints; ++i) {
    const double t = std::cos(std::numbers::pi * (i + 0.5) / kChebyshevPoints);
    double term = 2 * function(t) / kChebyshevPoints, previous = t * term;
    for (double& coefficient : series) {
      coefficient += term;
      previous = std::exchange(term, 2 * t * term - previous);
    }
  }
  series[0] /= 2;
  // The errors of the dropped terms add up.
  double dropped = 0;
  while (series.size() > 2) {
    const double size = std::abs(series.back());
    if (size > kRoundingError) dropped += size;
    if (dropped > tol) break;
    series.pop_back();
  }
  return series;
}

// Clenshaw's recurrence, on polynomials.
std::vector<double> powers_of(const std::vector<double>& series) {
  std::vector<double> current(series.size()), previous(series.size());
  for (std::size_t order = series.size(); order-- > 0;) {
    for (std::size_t power = 0; power < series.size(); ++power)
      previous[power] =
          (power == 0 ? series[order] : (order == 0 ? 1 : 2) * current[power - 1]) - previous[power];
    std::swap(current, previous);
  }
  return current;
}

// Subtracting the wider terms from the closed form also takes out their error of quadrature.
std::vector<double> fit_rest(const ScaledKernel& kernel, std::span<const GaussianTerm> wider, double reach,
                             double tol) {
  const auto rest = [&](double t) {
    const double distance = reach * (t + 1) / 2;
    double value = kernel(distance);
    for (const GaussianTerm& term : wider) value -= term.weight * term.kernel(distance);
    return value;
  };
  return powers_of(chebyshev_series(rest, tol));
}

}  // namespace

Layer::Layer(const ScaledKernel& whole, std::size_t index, std::size_t dim, std::size_t count)
    : kernel(whole), first(index == 0), reach(whole.reach(dim, count)) {
  const std::vector<GaussianTerm> terms = gaussian_terms(kernel, dim);
  std::size_t begin = 0, end = 1;
  if (kernel.kind != Kernel::gaussian) {
    const double ratio = terms[0].kernel.bandwidth / terms[1].kernel.bandwidth;
    const std::size_t per_layer = std::lround(1 / std::log2(ratio));
    // The widest terms are too light to shorten the reach by much, so the first layer spans two halvings.
    begin = first ? 0 : (index + 1) * per_layer;
    end = std::min((index + 2) * per_layer, terms.size());
    last = end == terms.size();
    if (!first) reach = kernel.reach(terms[begin], dim, count);
    rest =
        fit_rest(kernel, std::span(terms).first(begin), reach, kernel.tol / kernel.crowd(reach, dim, count));
  }

  const std::span<const GaussianTerm> own = std::span(terms).subspan(begin, end - begin);
  window = &gaussian_window(
      std::any_of(own.begin(), own.end(), [](const GaussianTerm& term) { return term.kernel.precise(); }));
  const double narrowest = own.back().kernel.bandwidth;
  step = window->step * narrowest;
  for (const GaussianTerm& term : own) {
    taps.push_back(window->taps_for(term.kernel.bandwidth / narrowest, term.kernel.tol));
    for (double& tap : taps.back()) tap *= std::pow(term.weight, 1.0 / dim);
  }
}

}  // namespace rkpd
