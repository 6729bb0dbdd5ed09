#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "density/defaults/sites.hpp"
#include "density/sums/kernel_sums.hpp"

namespace rkpd {

/// The plain KDE's kernel counts at a sample of the sites, in their masses without a site's own.
/// An atom counts as an ordinary site: beside it, all else would look like clutter.
class Counts {
 public:
  /// `counts` has one for each point of the tree of `sums`, in its order.
  Counts(const Sites& sites, const KernelSums& sums, std::span<const double> counts);

  /// Rising, and in the same order the sites and their positions in the tree.
  std::span<const double> values() const { return values_; }
  std::span<const Row> sites() const { return sites_; }
  std::span<const Row> positions() const { return positions_; }
  /// The sample weight that a count of 1 stands for.
  double unit_weight() const { return unit_weight_; }
  /// How many are smaller.
  std::size_t below(double count) const;

  /// The count on the fainter parts of the features that stand above clutter of this count.
  double features(double clutter) const;
  /// How common the rarest count between the clutter and the features is, beside the clutter's own. It is
  /// small if the clutter is a population apart, and 1 or more if it is the low end of a slope.
  double valley(double clutter) const;

 private:
  std::vector<double> values_;
  std::vector<Row> sites_, positions_;
  double unit_weight_;
};

}  // namespace rkpd
