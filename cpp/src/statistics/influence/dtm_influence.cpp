#include <algorithm>
#include <limits>

#include "statistics/influence/filter_influence.hpp"
#include "support/parallel.hpp"

namespace rkpd {
namespace {

// The balls that a DTM averages over, about some places.
class Balls {
 public:
  Balls(const DtmFilter& dtm, Points places)
      : places_(places),
        mass_(dtm.mass()),
        values_(places.size()),
        inner_(places.size()),
        outer_(places.size(), std::numeric_limits<double>::infinity()) {
    // Far above the rounding of a sum of weights.
    constexpr double kSliver = 1e-10;
    const Neighbours neighbours = Neighbours(dtm.points()).with_weights(dtm.weights());
    const double weight = mass_ * neighbours.weight_in(KdTree::kRoot);
    dtm.evaluate(places, values_);
    neighbours.measure(places, weight * (1 - kSliver), Ball::radius, inner_);
    if (mass_ * (1 + kSliver) < 1) neighbours.measure(places, weight * (1 + kSliver), Ball::radius, outer_);
  }

  // m d^2 is the most, over r, of m r^2 - mean(max(r^2 - distance^2, 0)). Where whole points make up the
  // mass, any r from the last of them to the next attains it, and the derivative is the most over those.
  double change(std::size_t i, const double* point) const {
    const double distance = distance_between(places_[i], point, places_.dim), value = values_[i];
    const double radius = std::clamp(distance, inner_[i], std::max(inner_[i], outer_[i]));
    if (value == 0) return radius == 0 ? 0 : std::numeric_limits<double>::infinity();
    const auto half_squares_apart = [&](double a, double b) {
      return a > b ? (a - b) * ((a / 2 + b / 2) / value) : 0;
    };
    return half_squares_apart(radius, value) - half_squares_apart(radius, distance) / mass_;
  }

 private:
  Points places_;
  double mass_;
  std::vector<double> values_, inner_, outer_;
};

// Each change takes tens of nanoseconds.
constexpr std::size_t kGrain = kCheapGrain / 16;

}  // namespace

std::vector<double> dtm_influence(const DtmFilter& dtm, Points point, Points query) {
  const Balls balls(dtm, query);
  std::vector<double> changes(query.size());
  parallel_for(query.size(), kGrain, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) changes[i] = balls.change(i, point[0]);
  });
  return changes;
}

std::vector<double> dtm_persistence_influence(const DtmFilter& dtm, Points points, const BarEnds& ends) {
  const Points places{ends.coordinates, points.dim};
  const Balls balls(dtm, places);
  std::vector<double> changes(points.size());
  parallel_for(points.size(), 1 + kGrain / places.size(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      for (std::size_t j = 0; j < places.size(); ++j)
        changes[i] = std::max(changes[i], std::abs(balls.change(j, points[i])));
    }
  });
  return changes;
}

}  // namespace rkpd
