#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <memory>
#include <span>
#include <vector>

#include "simd/ball_mass.hpp"
#include "spatial/neighbours.hpp"

namespace rkpd {

/// A cloud as the defaults see it: its distinct positions, less any small group that lies very far away.
/// Masses average 1 and lengths are in multiples of `scale()`, so that nothing here depends on units, on the
/// order of the rows, or on whether a weight is written as repeated rows.
class Sites {
 public:
  Sites(Points points, std::span<const double> sample_weight);

  std::size_t size() const { return core().size(); }
  /// The number of rows, less any copies of the whole cloud.
  std::size_t draws() const { return rows_.empty() ? size() : draws_; }
  bool often_coincide() const { return draws() >= 2 * size(); }
  std::size_t dim() const { return tree().dim(); }
  double scale() const { return 1 / zoom_; }
  /// The sample weight that a mass of 1 stands for.
  double unit_weight() const { return unit_weight_; }

  /// The site at this share, in [0, 1), of a walk through all the mass that keeps neighbours together.
  Row at(double share) const;
  /// So many sites, evenly spread over the mass. A heavy one may be there several times.
  std::vector<Row> draw(std::size_t count) const;
  std::vector<Row> sample(std::size_t most) const { return draw(std::min(most, size())); }
  /// Row by row.
  std::vector<double> positions(std::span<const Row> sites) const;
  /// One of its input rows, and the sample weight of all of them.
  Row row(Row site) const { return rows_.empty() ? tree().rows()[site] : rows_[tree().rows()[site]]; }
  double weight(Row site) const { return weights_.empty() ? 1 : weights_[tree().rows()[site]]; }
  double mass(Row site) const { return by_mass_->weight_at(site); }

  /// A position that far outweighs the others, such as 0 in censored data: a row there, and its excess
  /// weight.
  struct Atom {
    Row row;
    double excess;
  };
  std::span<const Atom> atoms() const { return atoms_; }

  /// The radii of the smallest balls about these centres that hold so much mass, or so many sites.
  std::vector<double> radii_of_mass(Points centres, double mass) const {
    return radii(*by_mass_, centres, mass);
  }
  std::vector<double> radii_of_count(Points centres, double count) const {
    return radii(*by_count_, centres, count);
  }

  /// The mass in a ball, under a Gaussian of height 1 about its centre.
  double mass_within(const double* centre, double radius,
                     double bandwidth = std::numeric_limits<double>::infinity()) const;
  /// How many of those make a task. Small clouds are not worth a second thread.
  std::size_t query_grain() const {
    return std::max<std::size_t>((std::size_t{1} << 22) / (size() * dim()), 8);
  }

 private:
  const KdTree& tree() const { return by_count_->tree(); }
  const KdTree::Node& core() const { return tree().node(core_); }
  void build(Points points);
  bool same_position(Row a, Row b) const;
  void merge_rows(Points points, std::span<const double> sample_weight);
  void find_core();
  void scale_masses();
  std::vector<double> radii(const Neighbours& neighbours, Points centres, double weight) const;
  double mass_in(const simd::BallQuery& ball, KdTree::NodeId id) const;

  std::shared_ptr<const Neighbours> by_count_, by_mass_;  // They share one tree.
  Buffer<Row> walk_;  // The tree's positions, with each leaf sorted by coordinates.
  KdTree::NodeId core_ = KdTree::kRoot;
  double zoom_ = 1;  // A power of two, so that scaling is exact.
  double unit_weight_ = 1;
  std::size_t draws_ = 0;
  std::vector<Atom> atoms_;
  // These three are empty if the rows are distinct and unweighted.
  Buffer<Row> rows_;
  Buffer<double> weights_;
  Buffer<double> mass_before_;  // Along the walk through the core.
};

}  // namespace rkpd
