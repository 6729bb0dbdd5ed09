#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "density/weighted_quantile.hpp"
#include "spatial/kd_tree.hpp"

namespace rkpd {

/// A cloud as the defaults see it: its distinct positions, less any small group that lies very far away.
/// Masses average 1 and lengths are in multiples of `scale()`, so that nothing here depends on units, on the
/// order of the rows, or on whether a weight is written as repeated rows.
class Sites {
 public:
  Sites(Points points, std::span<const double> sample_weight);

  std::size_t size() const { return core().size(); }
  std::size_t dim() const { return tree_->dim(); }
  double scale() const { return 1 / zoom_; }
  /// The sample weight that a mass of 1 stands for.
  double unit_weight() const { return unit_weight_; }

  /// The site at this share, in [0, 1), of a walk through all the mass that keeps neighbours together.
  Row at(double share) const;
  /// At most `count` sites, evenly spread over the mass. A heavy one may be there several times.
  std::vector<Row> sample(std::size_t count) const;
  std::vector<double> position(Row site) const;
  /// One of its input rows, and the sample weight of all of them.
  Row row(Row site) const { return rows_.empty() ? tree_->rows()[site] : rows_[tree_->rows()[site]]; }
  double weight(Row site) const { return weights_.empty() ? 1 : weights_[tree_->rows()[site]]; }
  double mass(Row site) const {
    return weights_.empty() ? 1 : std::min(weight(site), weight_cap_) / unit_weight_;
  }

  /// How many queries make a task. Small clouds are not worth a second thread.
  std::size_t query_grain() const {
    return std::max<std::size_t>((std::size_t{1} << 22) / (size() * dim()), 8);
  }
  double mass_within(const double* centre, double radius) const;
  /// The squared distances and masses of the nearest sites that together hold `mass`, the farthest last.
  /// With `by_count`, every site has mass 1.
  std::vector<WeightedValue> nearest(const double* centre, double mass, bool by_count = false) const;

 private:
  struct Search;
  struct Range {
    double nearest, farthest;
  };

  const KdTree::Node& core() const { return tree_->node(core_); }
  void build(Points points);
  void merge_rows(Points points, std::span<const double> sample_weight);
  void find_core();
  void scale_masses();
  bool same_position(Row a, Row b) const;
  template <class Visit>
  void scan(const KdTree::Node& leaf, const double* centre, const Visit& visit) const;
  Range squared_range(KdTree::NodeId id, const double* centre) const;
  double mass_within(KdTree::NodeId id, const double* centre, double squared_radius) const;
  void descend(KdTree::NodeId id, Search& search) const;

  std::optional<KdTree> tree_;
  Buffer<Row> walk_;  // The tree's positions, with each leaf sorted by coordinates.
  KdTree::NodeId core_ = KdTree::kRoot;
  double zoom_ = 1;  // A power of two, so that scaling is exact.
  double unit_weight_ = 1;
  double weight_cap_ = 1;
  // These three are empty if the rows are distinct and unweighted.
  Buffer<Row> rows_;
  Buffer<double> weights_;
  Buffer<double> mass_before_;  // Along the walk through the core.
};

}  // namespace rkpd
