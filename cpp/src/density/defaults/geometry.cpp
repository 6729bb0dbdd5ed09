#include "density/defaults/geometry.hpp"

#include <cmath>
#include <numeric>

namespace rkpd {

std::vector<double> centroid(Points points) {
  std::vector<double> centre(points.dim);
  for (std::size_t i = 0; i < points.size(); ++i) {
    for (std::size_t j = 0; j < points.dim; ++j) centre[j] += points[i][j] / points.size();
  }
  return centre;
}

std::vector<double> along(const double* from, const double* to, std::size_t dim, double share) {
  std::vector<double> place(dim);
  for (std::size_t j = 0; j < dim; ++j) place[j] = from[j] + share * (to[j] - from[j]);
  return place;
}

std::vector<double> distances_from(const double* centre, Points points) {
  std::vector<double> distances(points.size());
  for (std::size_t i = 0; i < points.size(); ++i) {
    for (std::size_t j = 0; j < points.dim; ++j) distances[i] += std::pow(points[i][j] - centre[j], 2);
    distances[i] = std::sqrt(distances[i]);
  }
  return distances;
}

bool lies_apart(Points group, Points rest) {
  const std::vector<double> centre = centroid(group);
  const auto spread = [&](Points points) {
    const std::vector<double> distances = distances_from(centre.data(), points);
    return std::inner_product(distances.begin(), distances.end(), distances.begin(), 0.0) / points.size();
  };
  return spread(group) < spread(rest);
}

}  // namespace rkpd
