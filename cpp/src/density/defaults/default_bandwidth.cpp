#include "density/defaults/default_bandwidth.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <vector>

#include "density/defaults/bead.hpp"
#include "density/defaults/weighted_quantile.hpp"
#include "support/checks.hpp"
#include "support/parallel.hpp"

namespace rkpd {
namespace {

constexpr std::size_t kAnchors = 192;
// One less than in the paper's sigma(5), as that gives the step of rounded coordinates in the plane. A cloud
// of under 32 sites takes fewer still.
constexpr double kFewestNeighbours = 4;
constexpr double kSitesPerNeighbour = 8;
// The widest takes this multiple of n^(4 / (d + 4)) neighbours, the rate that minimises a KDE's squared
// error.
constexpr double kNeighbourFactor = 0.25;

// Most clouds have no narrow gaps, and a first, smaller draw shows that.
constexpr std::size_t kFirstChords = 768, kChords = 4096;
constexpr std::size_t kChordsPerSite = 2;
// The ends lie from this many steps apart on the walk to this many widest neighbourhoods.
constexpr double kFewestSteps = 12, kMostNeighbourhoods = 40;
// A chord joins two sites. It spans a gap if the ball at its middle holds far less than those at its ends.
constexpr double kBallPerChord = 1.0 / 3;
constexpr double kGapDepth = 0.45;
// The square root of a Poisson count has a standard deviation of 1/2, so this is 3.5 of their difference.
constexpr double kGapSignificance = 2.5;
// Sites this close, such as repeated sightings of one thing, are one piece of evidence, as far as they
// outnumber the sites that a curve would put there.
constexpr double kClumpPerBall = 1.0 / 16;
// The gaps begin at the length where the shares of spanning chords, by half octaves, add up to this.
constexpr double kGapShare = 0.09;
constexpr double kHalfBin = 1.19;  // A quarter of an octave.
constexpr double kFewestChordsInBin = 40;
// A ring's chords span its hole from about 1.8 radii on, and 0.3 radii leave the hole deep.
constexpr double kBandwidthsPerChord = 6;

// Fewer sites beside a bead cannot show a gap.
constexpr std::size_t kFewestBesideBead = 100;

struct Limits {
  double narrowest, widest;
  double neighbours;  // Within the widest.
};

// Median distances to neighbours, among the sites that stand above the background.
Limits neighbour_limits(const Sites& sites, const Background& background) {
  const double fewest = std::clamp(std::floor(sites.size() / kSitesPerNeighbour), 1.0, kFewestNeighbours);
  const double exponent = 4.0 / (background.dim() + 4.0);
  const double most = std::max(fewest, std::floor(kNeighbourFactor * std::pow(sites.size(), exponent)));
  const std::vector<double> coordinates = sites.positions(sites.sample(kAnchors));
  const Points anchors{coordinates, sites.dim()};
  const std::vector<double> near = sites.radii_of_count(anchors, fewest + 1);
  const std::vector<double> far = most > fewest ? sites.radii_of_mass(anchors, most + 1) : near;
  std::vector<double> votes(far.size());
  for (std::size_t i = 0; i < far.size(); ++i) {
    // The floor gives the sites of a featureless cloud equal votes.
    votes[i] = std::pow(std::max(1 - background.in_ball(far[i]) / most, 0.1), 2);
  }
  return {weighted_quantile(near, votes, 0.5), weighted_quantile(far, votes, 0.5), most};
}

struct Chord {
  double length = 0;
  bool on_features = false, spans_gap = false;
};

// Sites that are some steps apart on the walk are about as far apart as neighbours of that rank. Multiples of
// the golden ratio spread the steps evenly over the scales.
Chord draw_chord(const Sites& sites, const Background& background, const Limits& limits, std::size_t index,
                 std::size_t count) {
  const double start = (index + std::numbers::inv_pi) / count;
  const double most_steps = std::min<double>(sites.size(), kMostNeighbourhoods * limits.neighbours);
  const double steps =
      kFewestSteps * std::pow(most_steps / kFewestSteps, std::fmod(index * std::numbers::phi, 1.0));
  const double stop = start + (index % 2 == 0 ? steps : -steps) / sites.size();
  const std::array ends{sites.at(start), sites.at(stop - std::floor(stop))};
  const std::vector<double> coordinates = sites.positions(ends);
  const double *a = coordinates.data(), *b = a + sites.dim();
  std::vector<double> middle(sites.dim());
  double squared = 0;
  for (std::size_t j = 0; j < sites.dim(); ++j) {
    middle[j] = (a[j] + b[j]) / 2;
    squared += (a[j] - b[j]) * (a[j] - b[j]);
  }
  Chord chord{std::sqrt(squared)};
  const double bandwidth = chord.length / kBandwidthsPerChord, radius = kBallPerChord * chord.length;
  if (bandwidth < limits.narrowest / 2 || bandwidth > kHalfBin * limits.widest) return chord;

  const double featureless = 2 * background.in_ball(radius);
  double around = sites.mass_within(a, radius) - sites.mass(ends[0]);
  if (around > featureless) around = std::min(around, sites.mass_within(b, radius) - sites.mass(ends[1]));
  chord.on_features = around > featureless;
  if (!chord.on_features || std::sqrt(around) < kGapSignificance) return chord;
  const double between = sites.mass_within(middle.data(), radius);
  if (between >= kGapDepth * around) return chord;
  const double clump = std::max(sites.mass_within(a, kClumpPerBall * radius) - kClumpPerBall * around, 1.0);
  chord.spans_gap = std::sqrt(around) - std::sqrt(between) > kGapSignificance * std::sqrt(clump);
  return chord;
}

// Those that end on features, shortest first.
std::vector<Chord> draw_chords(const Sites& sites, const Background& background, const Limits& limits,
                               std::size_t count) {
  std::vector<Chord> chords(count);
  parallel_for(count, sites.query_grain(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) chords[i] = draw_chord(sites, background, limits, i, count);
  });
  std::erase_if(chords, [](const Chord& chord) { return !chord.on_features; });
  std::ranges::sort(chords, {}, &Chord::length);
  return chords;
}

// The widest bandwidth that keeps the narrowest common gaps open.
double gap_limit(const Sites& sites, const Background& background, const Limits& limits) {
  const auto narrow_gap = [&](const Chord& chord) {
    return chord.spans_gap && chord.length * kHalfBin < kBandwidthsPerChord * limits.widest;
  };
  const std::size_t first = std::min(kFirstChords, sites.size());
  if (std::ranges::none_of(draw_chords(sites, background, limits, first), narrow_gap)) return limits.widest;

  const std::vector<Chord> chords =
      draw_chords(sites, background, limits, std::min(kChords, kChordsPerSite * sites.size()));
  const auto rank = [&](double length) {
    return std::ranges::lower_bound(chords, length, {}, &Chord::length);
  };
  double share = 0;
  for (const Chord& chord : chords) {
    if (!chord.spans_gap) continue;
    share += 1 / std::max<double>(rank(chord.length * kHalfBin) - rank(chord.length / kHalfBin),
                                  kFewestChordsInBin);
    if (share > kGapShare) return chord.length / kBandwidthsPerChord;
  }
  return limits.widest;
}

// Whether any gaps would be closed by this bandwidth.
bool has_gaps(const Survey& survey, Limits limits, double bandwidth) {
  limits.widest = bandwidth;
  return gap_limit(survey.sites, survey.background, limits) < bandwidth;
}

// The medians of a cloud that is mostly one tight bead say nothing of its other features. Those set the
// bandwidth if they have gaps, the bead has none, and it is a mere point at their scale.
double bandwidth_within(const Survey& survey, const Limits& limits) {
  const auto& [sites, background] = survey;
  const double gaps = limits.widest > limits.narrowest ? gap_limit(sites, background, limits) : limits.widest;
  const double own = std::max(std::min(gaps, limits.widest), limits.narrowest);
  const Bead bead = find_bead(sites);
  if (bead.rest.size() < kFewestBesideBead * sites.dim() || has_gaps(survey, limits, bead.radius / 2))
    return own;
  const Survey rest({bead.rest, sites.dim()}, {});
  if (rest.sites.size() < kFewestBesideBead) return own;
  const Limits rest_limits = neighbour_limits(rest.sites, rest.background);
  if (!has_gaps(rest, rest_limits, std::numeric_limits<double>::infinity())) return own;
  const double wider = rest.sites.scale() * bandwidth_within(rest, rest_limits);
  return wider > bead.radius ? std::max(own, wider) : own;
}

}  // namespace

double default_bandwidth(const Survey& survey) {
  const auto& [sites, background] = survey;
  require(sites.size() > 1,
          "points has only one distinct position, so no bandwidth follows from it; pass bandwidth");
  return sites.scale() * bandwidth_within(survey, neighbour_limits(sites, background));
}

}  // namespace rkpd
