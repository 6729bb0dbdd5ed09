#include "statistics/influence/linearized_fit.hpp"

#include <cmath>
#include <numeric>

#include "support/arrays.hpp"

namespace rkpd {
namespace {

// -phi'(z) / z, for phi as `weight` scales it.
double decline(const Squared&, double) { return 0; }
double decline(const Absolute&, double z) { return 1 / (z * z * z); }
double decline(const Huber& loss, double z) { return z > loss.scale ? loss.scale / (z * z * z) : 0; }

double decline(const Cauchy& loss, double z) {
  return 2 * std::pow(loss.scale / (loss.scale * loss.scale + z * z), 2);
}

double decline(const Charbonnier& loss, double z) {
  return (2 - loss.alpha) * weight(loss, (z - 1) * (z + 1)) / (loss.scale * loss.scale + z * z);
}

double decline(const Hampel& loss, double z) {
  const auto [a, b, c] = loss.knots.value_or(std::array<double, 3>{});
  if (z <= a || z >= c) return 0;
  return a * (z <= b ? 1 : c / (c - b)) / (z * z * z);
}

double dot(std::span<const double> a, std::span<const double> b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

std::vector<double> values_at(const KernelDensity& density, Points places) {
  std::vector<double> values(places.size());
  if (!values.empty()) density.sums(places, 1, values);
  return values;
}

double phi_at(const WeightFunction& phi, double excess) {
  return std::visit([&](const auto& loss) { return weight(loss, excess); }, phi);
}

}  // namespace

LinearizedFit::Hessian::Hessian(const KernelDensity& density) {
  // A point that f coincides with has no direction r, and rounding must not lend it one.
  constexpr double kLeastResidual = 1e-6;
  const Points points = density.points();
  const DensityFit& fit = density.fit();
  const WeightFunction phi = weight_function(fit.loss);
  const std::vector<double> at_points = values_at(density, points);
  const std::span<const double> mass = fit.sample_weight;
  const double total =
      mass.empty() ? static_cast<double>(points.size()) : std::reduce(mass.begin(), mass.end());
  squared_norm = dot(fit.weights, at_points);
  peak = largest(at_points);
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (i % kCheapGrain == 0) checkpoint();
    const double share = (mass.empty() ? 1 : mass[i]) / total;
    const double excess = excess_at(at_points[i], squared_norm), z = residual(excess);
    const double q = z < kLeastResidual
                         ? 0
                         : share * std::visit([&](const auto& loss) { return decline(loss, z); }, fit.loss);
    mean_phi += share * phi_at(phi, excess);
    mean_curvature -= q * z * z;
    if (q == 0 && i > 0) continue;  // A tree needs one point.
    coordinates.insert(coordinates.end(), points[i], points[i] + points.dim);
    values.push_back(at_points[i]);
    root_q.push_back(std::sqrt(q));
  }
  mean_curvature += mean_phi;
  require(mean_phi > 0,
          "the loss rejects every point, so these weights are not its fit; fit the density again");
}

LinearizedFit::LinearizedFit(const KernelDensity& density)
    : density_(density),
      phi_(weight_function(density.fit().loss)),
      hessian_(density),
      tree_(summation_tree({hessian_.coordinates, density.points().dim}, density.kernel())),
      sums_(density.kernel(), tree_, tree_),
      values_(to_tree_order(tree_, hessian_.values)),
      root_q_(to_tree_order(tree_, hessian_.root_q)) {}

std::vector<double> LinearizedFit::values(Points places) const { return values_at(density_, places); }

double LinearizedFit::phi(double value) const { return phi_at(phi_, excess_at(value, squared_norm())); }

Buffer<double> LinearizedFit::bump(const double* centre, const KdTree& targets) const {
  const KdTree source = summation_tree({{centre, tree_.dim()}, tree_.dim()}, sums_.kernel());
  return KernelSums(sums_.kernel(), source, targets)({});
}

// <r_i, sum_j c_j r_j> for each i.
Buffer<double> LinearizedFit::centred_sums(std::span<const double> coefficients) const {
  const double total = std::reduce(coefficients.begin(), coefficients.end());
  const double along_density = dot(coefficients, values_) - total * squared_norm();
  Buffer<double> sums = sums_(coefficients);
  for (std::size_t i = 0; i < sums.size(); ++i) sums[i] -= total * values_[i] + along_density;
  return sums;
}

// Takes <u, r_i>, and gives the c for which H^-1 u = (u + sum_i c_i r_i) / mean(phi). With c = sqrt(q) y, the
// system for y is symmetric. It need not be definite under Hampel's loss, hence conjugate residuals.
Buffer<double> LinearizedFit::solve(Buffer<double> right_side) const {
  constexpr int kMaxSteps = 10'000;
  const std::size_t size = tree_.size();
  Buffer<double>& rest = right_side;
  Buffer<double> solution(size, 0.0), direction(size, 0.0), image(size, 0.0), scaled(size);
  for (std::size_t i = 0; i < size; ++i) rest[i] *= root_q_[i] / mean_phi();
  const double enough = std::pow(density_.fit().tol, 2) * dot(rest, rest);
  double previous = 1;
  for (int step = 0; dot(rest, rest) > enough; ++step, checkpoint()) {
    for (std::size_t i = 0; i < size; ++i) scaled[i] = root_q_[i] * rest[i];
    Buffer<double> applied = centred_sums(scaled);
    for (std::size_t i = 0; i < size; ++i) applied[i] = rest[i] - root_q_[i] / mean_phi() * applied[i];
    const double energy = dot(rest, applied), kept = energy / previous;
    for (std::size_t i = 0; i < size; ++i) {
      direction[i] = rest[i] + kept * direction[i];
      image[i] = applied[i] + kept * image[i];
    }
    const double length = energy / dot(image, image);
    require(
        step < kMaxSteps && std::isfinite(length),
        "the fit is not an isolated minimum of its loss, so it has no influence function; use another loss");
    for (std::size_t i = 0; i < size; ++i) {
      solution[i] += length * direction[i];
      rest[i] -= length * image[i];
    }
    previous = energy;
  }
  for (std::size_t i = 0; i < size; ++i) solution[i] *= root_q_[i];
  return solution;
}

void LinearizedFit::products(const Elements& left, const Elements& right,
                             const std::function<void(std::size_t, std::span<const double>)>& visit) const {
  const KdTree targets = summation_tree(right.places, sums_.kernel());
  const KernelSums to_targets(sums_.kernel(), tree_, targets);
  const std::vector<double> at_left = values(left.places), at_right = values(right.places);
  parallel_tasks(left.size(), [&](std::size_t i) {
    Buffer<double> along_points = bump(left.places[i], tree_);
    const double along_density = left.at_place[i] * at_left[i] + left.of_density[i] * squared_norm();
    for (std::size_t k = 0; k < tree_.size(); ++k)
      along_points[k] = left.at_place[i] * along_points[k] + left.of_density[i] * values_[k] - along_density;
    const Buffer<double> coefficients = solve(std::move(along_points));

    // h = at_place Phi(place) + sum_k c_k Phi(x_k) + of_density f, and H^-1 left[i] = h / mean(phi).
    const double total = std::reduce(coefficients.begin(), coefficients.end());
    const double of_density = left.of_density[i] - total;
    const double h_along_density = along_density + dot(coefficients, values_) - total * squared_norm();
    const Buffer<double> own = bump(left.places[i], targets), others = to_targets(coefficients);
    std::vector<double> row(right.size());
    for (std::size_t k = 0; k < row.size(); ++k) {
      const Row j = targets.rows()[k];
      const double h = left.at_place[i] * own[k] + others[k] + of_density * at_right[j];
      row[j] = (right.at_place[j] * h + right.of_density[j] * h_along_density) / mean_phi();
    }
    visit(i, row);
  });
}

}  // namespace rkpd
