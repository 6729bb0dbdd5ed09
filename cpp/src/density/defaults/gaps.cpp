#include "density/defaults/gaps.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <numbers>
#include <vector>

#include "density/defaults/geometry.hpp"
#include "support/parallel.hpp"

namespace rkpd {
namespace {

// Most clouds have no narrow gaps, and a first, smaller draw shows that.
constexpr std::size_t kFirstChords = 768, kChords = 4096;
constexpr std::size_t kChordsPerSite = 2;
// The ends lie at least this many steps apart on the walk.
constexpr double kFewestSteps = 12;
// A chord joins two sites. It spans a gap if the ball at its middle holds far less than those at its ends.
constexpr double kBallPerChord = 1.0 / 3;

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
// A gap this deep, and twice as significant, has more votes, or a small ring beside a large blob would have
// too few.
constexpr double kClearDepth = 0.15, kMoreVotes = 4;
// For the sake of a sparse part, the rest of the cloud must not lose even a dip of this depth. Few chords end
// high enough to show one, so each has more votes too. A hollow gap stays open under much more smoothing.
constexpr double kDipDepth = 0.8;
constexpr double kHollowDepth = 0.2, kBandwidthsPerHollowChord = 3.5;

struct Chord {
  double length = 0;
  bool on_features = false;
  double votes = 0;   // None unless it spans a gap.
  double allows = 0;  // The bandwidth that keeps its gap open.
};

// A ball that only grazes a curve holds much of its mass, but none in its core.
bool is_hollow(const Survey& survey, const double* middle, double radius, double around) {
  return survey.sites.mass_within(middle, radius / 3) <
         kHollowDepth * around / std::pow(3, survey.background.dim());
}

Chord measure_chord(const Survey& survey, const NeighbourLimits& limits, std::array<Row, 2> ends) {
  const auto& [sites, background] = survey;
  const std::vector<double> coordinates = sites.positions(ends);
  const double *a = coordinates.data(), *b = a + sites.dim();
  Chord chord{distances_from(a, {{b, sites.dim()}, sites.dim()})[0]};
  const double bandwidth = chord.length / kBandwidthsPerChord, radius = kBallPerChord * chord.length;
  if (bandwidth < limits.narrowest / 2 || bandwidth > kHalfBin * limits.widest) return chord;

  // A crowded feature that fills its own hull passes for background, yet has as much to lose.
  const bool for_sparse_part = bandwidth > kHalfBin * limits.usual;
  const double featureless = for_sparse_part ? 0 : 2 * background.in_ball(radius);
  double around = sites.mass_within(a, radius) - sites.mass(ends[0]);
  if (around > featureless) around = std::min(around, sites.mass_within(b, radius) - sites.mass(ends[1]));
  chord.on_features = around > featureless;
  if (!chord.on_features || !is_gap(around, 0, kGapDepth)) return chord;

  const std::vector<double> middle = along(a, b, sites.dim(), 0.5);
  const double between = sites.mass_within(middle.data(), radius),
               depth = for_sparse_part ? kDipDepth : kGapDepth;
  if (!is_gap(around, between, depth)) return chord;
  const double clump = std::max(sites.mass_within(a, kClumpPerBall * radius) - kClumpPerBall * around, 1.0);
  if (!is_gap(around, between, depth, clump)) return chord;
  chord.votes = for_sparse_part || is_gap(around, between, kClearDepth, 4 * clump) ? kMoreVotes : 1;
  const bool hollow = for_sparse_part && is_hollow(survey, middle.data(), radius, around);
  chord.allows = hollow ? chord.length / kBandwidthsPerHollowChord : bandwidth;
  return chord;
}

// Sites that are some steps apart on the walk are about as far apart as neighbours of that rank. Multiples of
// the golden ratio spread the steps evenly over the scales.
std::array<Row, 2> draw_ends(const Sites& sites, double reach, std::size_t index, std::size_t count) {
  const double start = (index + std::numbers::inv_pi) / count;
  const double steps =
      kFewestSteps * std::pow(reach / kFewestSteps, std::fmod(index * std::numbers::phi, 1.0));
  const double stop = start + (index % 2 == 0 ? steps : -steps) / sites.size();
  return {sites.at(start), sites.at(stop - std::floor(stop))};
}

// Those that end on features, shortest first.
std::vector<Chord> draw_chords(const Survey& survey, const NeighbourLimits& limits, std::size_t count) {
  std::vector<Chord> chords(count);
  parallel_for(count, survey.sites.query_grain(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i)
      chords[i] = measure_chord(survey, limits, draw_ends(survey.sites, limits.reach, i, count));
  });
  std::erase_if(chords, [](const Chord& chord) { return !chord.on_features; });
  std::ranges::sort(chords, {}, &Chord::length);
  return chords;
}

}  // namespace

bool is_gap(double around, double between, double depth, double clump) {
  return between < depth * around &&
         std::sqrt(around) - std::sqrt(between) > kGapSignificance * std::sqrt(clump);
}

double gap_limit(const Survey& survey, const NeighbourLimits& limits) {
  const auto narrow_gap = [&](const Chord& chord) {
    return chord.votes > 0 && chord.length * kHalfBin < kBandwidthsPerChord * limits.widest;
  };
  const std::size_t first = std::min(kFirstChords, survey.sites.size());
  if (std::ranges::none_of(draw_chords(survey, limits, first), narrow_gap)) return limits.widest;

  const std::vector<Chord> chords =
      draw_chords(survey, limits, std::min(kChords, kChordsPerSite * survey.sites.size()));
  const auto rank = [&](double length) {
    return std::ranges::lower_bound(chords, length, {}, &Chord::length);
  };
  std::vector<Chord> spanning;
  std::ranges::copy_if(chords, std::back_inserter(spanning),
                       [](const Chord& chord) { return chord.votes > 0; });
  std::ranges::stable_sort(spanning, {}, &Chord::allows);
  double share = 0;
  for (const Chord& chord : spanning) {
    share += chord.votes / std::max<double>(rank(chord.length * kHalfBin) - rank(chord.length / kHalfBin),
                                            kFewestChordsInBin);
    if (share > kGapShare) return std::min(chord.allows, limits.widest);
  }
  return limits.widest;
}

}  // namespace rkpd
