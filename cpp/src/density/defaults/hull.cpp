#include "density/defaults/hull.hpp"

#include <Eigen/Core>
#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>
#include <functional>
#include <random>

#include "support/normal.hpp"

namespace rkpd {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

// One probe for two sites, within these limits.
constexpr Index kFewestProbes = 96, kMostProbes = 512;
// Sites beyond this multiple of the distance that holds three quarters of them do not shape the hull.
constexpr double kFence = 5;
// An axis with less than this share of the largest variance is flat. Rounding to float32 stays below it.
constexpr double kFlatVariance = 1e-8;
// Above this, nearly all the volume of a hull lies at its surface, and no ball fits inside.
constexpr Index kMaxProbedDim = 8;
// Above this, finding the principal axes would cost more than the fit.
constexpr std::size_t kMaxFactoredDim = 32;

class Draws {  // NOLINT(bugprone-random-generator-seed): results must repeat.
 public:
  double uniform() { return (engine_() + 0.5) / (std::minstd_rand::max() + 1.0); }

  MatrixXd directions(Index dim, Index count) {
    MatrixXd columns(dim, count);
    for (double& value : columns.reshaped()) value = draw_normal([this] { return uniform(); });
    return columns.colwise().normalized();
  }

 private:
  std::minstd_rand engine_;
};

double quantile(VectorXd values, double share) {
  const auto rank = values.begin() + static_cast<Index>(share * (values.size() - 1));
  std::nth_element(values.begin(), rank, values.end());
  return *rank;
}

// Columns are the positions of sampled sites, less `centre`, which becomes their mean.
MatrixXd centred_sample(const Sites& sites, std::span<const Row> rows, VectorXd& centre) {
  MatrixXd sample = MatrixXd::Map(sites.positions(rows).data(), sites.dim(), rows.size());
  for (Index j = 0; j < sample.rows(); ++j) centre[j] = quantile(sample.row(j), 0.5);
  sample.colwise() -= centre;
  const VectorXd distances = sample.colwise().norm();
  const double fence = kFence * quantile(distances, 0.75);
  Index kept = 0;
  for (Index i = 0; i < sample.cols(); ++i) {
    if (distances[i] <= fence || fence == 0) sample.col(kept++) = sample.col(i);
  }
  const VectorXd mean = sample.leftCols(kept).rowwise().mean();
  centre += mean;
  return sample.leftCols(kept).colwise() - mean;
}

// Each row is the normal of a face that touches the trimmed sample, divided by the face's height.
MatrixXd polytope_faces(const MatrixXd& sample, double trim, Draws& draws) {
  const Index pairs = std::min<Index>(1 + 40 * (sample.rows() - 1), 128);  // Too few would bulge past a box.
  const MatrixXd normals = draws.directions(sample.rows(), pairs);
  const MatrixXd rows = sample.transpose();  // Products then run along memory.
  MatrixXd faces(2 * pairs, sample.rows());
  VectorXd heights(sample.cols());
  for (Index i = 0; i < faces.rows(); ++i) {
    const VectorXd normal = normals.col(i / 2) * (i % 2 == 0 ? 1 : -1);
    heights = rows.lazyProduct(normal);
    const auto face = heights.begin() + static_cast<Index>(trim * heights.size());
    std::partial_sort(heights.begin(), face + 1, heights.end(), std::greater<>());
    faces.row(i) = normal / std::max(*face, kFlatVariance);
  }
  return faces;
}

// Probes in the polytope of a sample, which should be about round.
MatrixXd fill_polytope(const MatrixXd& sample, double trim, Index count) {
  Draws draws;
  const MatrixXd faces = polytope_faces(sample, trim, draws);
  MatrixXd probes = draws.directions(sample.rows(), count);
  VectorXd heights(faces.rows());
  for (Index i = 0; i < count; ++i) {
    heights = faces.lazyProduct(probes.col(i));
    probes.col(i) *= std::pow((i + 0.5) / count, 1.0 / sample.rows()) / heights.maxCoeff();
  }
  return probes;
}

}  // namespace

Hull probe_hull(const Sites& sites, std::span<const Row> sample, double trim) {
  VectorXd centre(sites.dim());
  const MatrixXd offsets = centred_sample(sites, sample, centre);
  VectorXd variances = offsets.rowwise().squaredNorm() / offsets.cols();
  Eigen::SelfAdjointEigenSolver<MatrixXd> solver;
  const bool factored = sites.dim() <= kMaxFactoredDim;
  if (factored)
    variances = solver.compute(offsets.lazyProduct(offsets.transpose()) / offsets.cols()).eigenvalues();

  Hull hull;
  for (const double variance : variances) {
    if (variance > kFlatVariance * variances.maxCoeff()) hull.variances.push_back(variance);
  }
  const auto dim = static_cast<Index>(hull.variances.size());
  if (!factored || dim == 0 || dim > kMaxProbedDim) return hull;

  MatrixXd axes = solver.eigenvectors().rightCols(dim);
  MatrixXd round = axes.transpose().lazyProduct(offsets);
  for (Index j = 0; j < dim; ++j) {
    // Each axis points to its longer tail, so that the probes turn with the cloud.
    const double stretch = std::copysign(std::sqrt(hull.variances[j]), round.row(j).array().cube().sum());
    round.row(j) /= stretch;
    axes.col(j) *= stretch;
  }
  const Index count = std::clamp<Index>(sites.size() / 2, kFewestProbes, kMostProbes);
  const MatrixXd probes = axes.lazyProduct(fill_polytope(round, trim, count)).colwise() + centre;
  hull.probes.assign(probes.data(), probes.data() + probes.size());
  return hull;
}

}  // namespace rkpd
