#pragma once

#include <span>

namespace rkpd {

struct Weighted {
  double value;
  double mass;
};

/// Replaces each of the rising ranks by the least value that, with all smaller ones, has more mass than that.
/// It reorders the items, and takes linear time.
void select_by_mass(std::span<Weighted> items, std::span<double> ranks);

/// The least value that, with all smaller ones, has more than `share` of the mass.
double weighted_quantile(std::span<const double> values, std::span<const double> masses, double share);

}  // namespace rkpd
