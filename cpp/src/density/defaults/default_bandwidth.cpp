#include "density/defaults/default_bandwidth.hpp"

#include <algorithm>
#include <limits>

#include "density/defaults/bead.hpp"
#include "density/defaults/gaps.hpp"
#include "density/defaults/neighbour_limits.hpp"
#include "support/checks.hpp"

namespace rkpd {
namespace {

// Fewer sites beside a bead cannot show a gap.
constexpr std::size_t kFewestBesideBead = 100;

// Whether any gaps would be closed by this bandwidth.
bool has_gaps(const Survey& survey, NeighbourLimits limits, double bandwidth) {
  limits.widest = bandwidth;
  return gap_limit(survey, limits) < bandwidth;
}

// The medians of a cloud that is mostly one tight bead say nothing of its other features. Those set the
// bandwidth if they have gaps, the bead has none, and it is a mere point at their scale.
double bandwidth_within(const Survey& survey, const NeighbourLimits& limits) {
  const std::size_t dim = survey.sites.dim();
  const double own = limits.widest > limits.narrowest ? std::max(gap_limit(survey, limits), limits.narrowest)
                                                      : limits.narrowest;
  const Bead bead = find_bead(survey.sites);
  if (bead.rest.size() < kFewestBesideBead * dim || has_gaps(survey, limits, bead.radius / 2)) return own;
  const Survey rest({bead.rest, dim}, {});
  if (rest.sites.size() < kFewestBesideBead) return own;
  const NeighbourLimits rest_limits = neighbour_limits(rest);
  if (!has_gaps(rest, rest_limits, std::numeric_limits<double>::infinity())) return own;
  const double wider = rest.sites.scale() * bandwidth_within(rest, rest_limits);
  return wider > bead.radius ? std::max(own, wider) : own;
}

}  // namespace

double default_bandwidth(const Survey& survey) {
  require(survey.sites.size() > 1,
          "points has only one distinct position, so no bandwidth follows from it; pass bandwidth");
  return survey.sites.scale() * bandwidth_within(survey, neighbour_limits(survey));
}

}  // namespace rkpd
