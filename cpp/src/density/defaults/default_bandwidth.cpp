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

// Of the sites beside a bead; the others may be clutter.
constexpr double kLeastIslandShare = 0.1;
// Under a bandwidth of more steps the rounding hides nothing, and rows may well repeat for other reasons.
constexpr double kCoarseSteps = 3.1;
// Fewer sites cannot show a gap.
constexpr std::size_t kFewestForGaps = 100;

// Whether any gaps would be closed by this bandwidth.
bool has_gaps(const Survey& survey, NeighbourLimits limits, double bandwidth) {
  limits.usual = limits.widest = bandwidth;
  return gap_limit(survey, limits) < bandwidth;
}

double between_limits(const Survey& survey, const NeighbourLimits& limits) {
  return limits.widest > limits.narrowest ? std::max(gap_limit(survey, limits), limits.narrowest)
                                          : limits.narrowest;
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

// Heavy tails have a gap too, where the bead was taken out, but none on the way there.
bool is_tail(const Survey& survey, const Bead& bead) {
  const Points rest{bead.rest, survey.sites.dim()};
  std::size_t islands = 0;
  for (std::size_t i = 0; i < kFewestForGaps; ++i)
    islands += on_island(survey, rest[i * rest.size() / kFewestForGaps], {bead.centre, rest.dim});
  return islands < kLeastIslandShare * kFewestForGaps;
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
  if (bead.rest.size() < kFewestForGaps * dim || has_gaps(survey, limits, bead.radius / 2) ||
      is_tail(survey, bead))
    return own;
  const double beside_bead = bandwidth_of_shape({bead.rest, dim});
  if (beside_bead <= bead.radius) return own;
  return std::max(own, std::min(beside_bead, swamping_limit({bead.rest, dim}, {bead.centre, dim})));
}

// Rows that rounding has made one may show a gap that their few positions do not. Without one, the bandwidth
// stays wide, as the counts at single levels are often uneven from a change of units or a liking for round
// numbers.
double open_between_levels(const Sites& sites, double bandwidth) {
  const Unrounded unrounded = undo_rounding(sites);
  if (bandwidth <= unrounded.largest_step || bandwidth > kCoarseSteps * unrounded.largest_step)
    return bandwidth;
  const Survey rows({unrounded.positions, sites.dim()}, {});
  const double scale = rows.sites.scale(), widest = bandwidth / scale;
  const NeighbourLimits limits{unrounded.largest_step / scale, widest, widest, 1.0 * rows.sites.size()};
  return scale * std::max(gap_limit(rows, limits), limits.narrowest);
}

}  // namespace

double default_bandwidth(const Survey& survey) {
  require(survey.sites.size() > 1,
          "points has only one distinct position, so no bandwidth follows from it; pass bandwidth");
  const double of_sites = bandwidth_within(survey, neighbour_limits(survey));
  return survey.sites.scale() * open_between_levels(survey.sites, of_sites);
}

}  // namespace rkpd
