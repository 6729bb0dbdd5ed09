#include "density/defaults/gaps.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <vector>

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

struct Chord {
  double length = 0;
  bool on_features = false, spans_gap = false;
};

// Sites that are some steps apart on the walk are about as far apart as neighbours of that rank. Multiples of
// the golden ratio spread the steps evenly over the scales.
Chord draw_chord(const Survey& survey, const NeighbourLimits& limits, std::size_t index, std::size_t count) {
  const auto& [sites, background] = survey;
  const double start = (index + std::numbers::inv_pi) / count;
  const double steps =
      kFewestSteps * std::pow(limits.reach / kFewestSteps, std::fmod(index * std::numbers::phi, 1.0));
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
std::vector<Chord> draw_chords(const Survey& survey, const NeighbourLimits& limits, std::size_t count) {
  std::vector<Chord> chords(count);
  parallel_for(count, survey.sites.query_grain(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) chords[i] = draw_chord(survey, limits, i, count);
  });
  std::erase_if(chords, [](const Chord& chord) { return !chord.on_features; });
  std::ranges::sort(chords, {}, &Chord::length);
  return chords;
}

}  // namespace

double gap_limit(const Survey& survey, const NeighbourLimits& limits) {
  const auto narrow_gap = [&](const Chord& chord) {
    return chord.spans_gap && chord.length * kHalfBin < kBandwidthsPerChord * limits.widest;
  };
  const std::size_t first = std::min(kFirstChords, survey.sites.size());
  if (std::ranges::none_of(draw_chords(survey, limits, first), narrow_gap)) return limits.widest;

  const std::vector<Chord> chords =
      draw_chords(survey, limits, std::min(kChords, kChordsPerSite * survey.sites.size()));
  const auto rank = [&](double length) {
    return std::ranges::lower_bound(chords, length, {}, &Chord::length);
  };
  double share = 0;
  for (const Chord& chord : chords) {
    if (!chord.spans_gap) continue;
    share += 1 / std::max<double>(rank(chord.length * kHalfBin) - rank(chord.length / kHalfBin),
                                  kFewestChordsInBin);
    if (share > kGapShare) return std::min(chord.length / kBandwidthsPerChord, limits.widest);
  }
  return limits.widest;
}

}  // namespace rkpd
