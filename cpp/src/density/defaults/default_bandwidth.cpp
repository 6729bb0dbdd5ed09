#include "density/defaults/default_bandwidth.hpp"

#include <algorithm>
#include <limits>

#include "density/defaults/bead.hpp"
#include "density/defaults/gaps.hpp"
#include "density/defaults/neighbour_limits.hpp"
#include "density/defaults/sightings.hpp"
#include "density/defaults/sparse_part.hpp"
#include "density/defaults/unrounded.hpp"
#include "support/checks.hpp"

namespace rkpd {
namespace {

// A sparse part does not show at less than this share of its own bandwidth, so it is not worth blurring the
// rest.
constexpr double kLeastOfWidest = 0.25;
// Fewer sites cannot show a gap.
constexpr std::size_t kFewestForGaps = 100;

// Whether any gaps would be closed by this bandwidth.
bool has_gaps(const Survey& survey, NeighbourLimits limits, double bandwidth) {
  limits.usual = limits.widest = bandwidth;
  return gap_limit(survey, limits) < bandwidth;
}

double between_limits(const Survey& survey, const NeighbourLimits& limits) {
  if (limits.widest <= limits.narrowest) return limits.narrowest;
  const double open = gap_limit(survey, limits);
  const bool serves_sparse_part = open > kLeastOfWidest * limits.widest;
  return std::max(serves_sparse_part ? open : std::min(open, limits.usual), limits.narrowest);
}

double bandwidth_within(const Survey& survey, const NeighbourLimits& limits);

// The bandwidth for these positions of sites as a cloud of their own, or 0 if they show no gaps.
double bandwidth_of_shape(Points part) {
  if (part.size() < kFewestForGaps) return 0;
  const Survey survey(part, {});
  if (survey.sites.size() < kFewestForGaps) return 0;
  const NeighbourLimits limits = neighbour_limits(survey);
  if (!has_gaps(survey, limits, std::numeric_limits<double>::infinity())) return 0;
  return survey.sites.scale() * bandwidth_within(survey, limits);
}

// Mere blobs do not set the bandwidth if they lie beside a shape that has gaps, or make one up.
double bandwidth_within(const Survey& survey, const NeighbourLimits& limits) {
  const std::size_t dim = survey.sites.dim();
  const double own = between_limits(survey, limits);
  if (own < limits.usual) {
    const double of_clumps = bandwidth_of_shape({one_of_each_clump(survey.sites, own), dim});
    if (of_clumps > own) return of_clumps;
  }
  const Bead bead = find_bead(survey.sites);
  if (bead.rest.size() < kFewestForGaps * dim || has_gaps(survey, limits, bead.radius / 2)) return own;
  const double beside_bead = bandwidth_of_shape({bead.rest, dim});
  if (beside_bead <= bead.radius) return own;
  return std::max(own, std::min(beside_bead, swamping_limit({bead.rest, dim}, {bead.centre, dim})));
}

}  // namespace

double default_bandwidth(const Survey& survey) {
  require(survey.sites.size() > 1,
          "points has only one distinct position, so no bandwidth follows from it; pass bandwidth");
  const double of_sites = bandwidth_within(survey, neighbour_limits(survey));
  // Rows that rounding has made one are still evidence, each of its own.
  const Unrounded unrounded = undo_rounding(survey.sites);
  if (unrounded.positions.empty() || of_sites <= unrounded.largest_step)
    return survey.sites.scale() * of_sites;
  const Survey rows({unrounded.positions, survey.sites.dim()}, {});
  const double of_rows = rows.sites.scale() * bandwidth_within(rows, neighbour_limits(rows));
  return survey.sites.scale() * std::clamp(of_rows, unrounded.largest_step, of_sites);
}

}  // namespace rkpd
