#include "density/default_bandwidth.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <vector>

#include "support/checks.hpp"
#include "support/parallel.hpp"

namespace rkpd {
namespace {

constexpr std::size_t kAnchors = 192;
// The paper's sigma(5) is the narrowest default. A cloud of under 40 sites takes fewer neighbours.
constexpr double kFewestNeighbours = 5;
constexpr double kSitesPerNeighbour = 8;
// The widest takes this multiple of n^(4 / (d + 4)) neighbours, the rate that minimises a KDE's squared
// error.
constexpr double kNeighbourFactor = 0.25;

// A chord joins two sites. It spans a gap if the ball at its middle holds far less than those at its ends.
constexpr std::size_t kChords = 2048;
constexpr double kBallPerChord = 1.0 / 3;
constexpr double kGapDepth = 0.35;
// The square root of a Poisson count has a standard deviation of 1/2, so this is 3.5 of their difference.
constexpr double kGapSignificance = 2.5;
// Chords are sorted into bins of half an octave. The gaps begin at the length where the bins' shares of
// spanning chords add up to this.
constexpr double kGapShare = 0.09;
constexpr double kFewestChordsInBin = 40;
// A ring's chords span its hole from about 1.8 radii on, and 0.3 radii leave the hole deep.
constexpr double kBandwidthsPerChord = 6;

struct Limits {
  double narrowest, widest;
  double neighbours;  // Within the widest.
};

// Median distances to neighbours, among the sites that stand above the background.
Limits neighbour_limits(const Sites& sites, const Background& background) {
  const double fewest = std::clamp(std::floor(sites.size() / kSitesPerNeighbour), 1.0, kFewestNeighbours);
  const double exponent = 4.0 / (background.dim() + 4.0);
  const double most = std::max(fewest, std::floor(kNeighbourFactor * std::pow(sites.size(), exponent)));
  const std::vector<Row> anchors = sites.sample(kAnchors);
  std::vector<WeightedValue> narrow(anchors.size()), wide(anchors.size());
  parallel_for(anchors.size(), sites.query_grain(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      const std::vector<double> centre = sites.position(anchors[i]);
      const double near = std::sqrt(sites.nearest(centre.data(), fewest + 1, true).back().value);
      const double far =
          most > fewest ? std::sqrt(sites.nearest(centre.data(), most + 1).back().value) : near;
      // The floor gives the sites of a featureless cloud equal votes.
      const double excess = far > 0 ? std::max(1 - background.in_ball(far) / most, 0.1) : 1;
      narrow[i] = {near, excess * excess};
      wide[i] = {far, excess * excess};
    }
  });
  return {weighted_quantile(narrow, 0.5), weighted_quantile(wide, 0.5), most};
}

struct Chord {
  double length = 0;
  bool on_features = false, spans_gap = false;
};

// Sites that are some steps apart on the walk are about as far apart as neighbours of that rank.
Chord draw_chord(const Sites& sites, const Background& background, const Limits& limits, std::size_t index) {
  const double start = (index + std::numbers::inv_pi) / kChords;
  const double most_steps = std::min<double>(sites.size(), 40 * limits.neighbours);
  const double steps = 12 * std::pow(most_steps / 12, std::fmod(index * std::numbers::phi, 1.0));
  const double stop = start + (index % 2 == 0 ? steps : -steps) / sites.size();
  const Row first = sites.at(start), second = sites.at(stop - std::floor(stop));
  const std::vector<double> a = sites.position(first), b = sites.position(second);
  std::vector<double> middle(a.size());
  double squared = 0;
  for (std::size_t j = 0; j < a.size(); ++j) {
    middle[j] = (a[j] + b[j]) / 2;
    squared += (a[j] - b[j]) * (a[j] - b[j]);
  }
  Chord chord{std::sqrt(squared)};
  const double bandwidth = chord.length / kBandwidthsPerChord, radius = kBallPerChord * chord.length;
  if (bandwidth < limits.narrowest / 2 || bandwidth > std::numbers::sqrt2 * limits.widest) return chord;

  const double ends = std::min(sites.mass_within(a.data(), radius) - sites.mass(first),
                               sites.mass_within(b.data(), radius) - sites.mass(second));
  chord.on_features = ends > 2 * background.in_ball(radius);
  if (!chord.on_features) return chord;
  const double between = sites.mass_within(middle.data(), radius);
  chord.spans_gap = between < kGapDepth * ends && std::sqrt(ends) - std::sqrt(between) > kGapSignificance;
  return chord;
}

// The widest bandwidth that keeps the narrowest common gaps open.
double gap_limit(const Sites& sites, const Background& background, const Limits& limits) {
  std::vector<Chord> chords(kChords);
  parallel_for(kChords, sites.query_grain(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) chords[i] = draw_chord(sites, background, limits, i);
  });
  std::erase_if(chords, [](const Chord& chord) { return !chord.on_features; });
  std::ranges::sort(chords, {}, &Chord::length);
  const double half_bin = std::sqrt(std::numbers::sqrt2);
  const auto rank = [&](double length) {
    return std::ranges::lower_bound(chords, length, {}, &Chord::length);
  };
  double share = 0;
  for (const Chord& chord : chords) {
    if (!chord.spans_gap) continue;
    share += 1 / std::max<double>(rank(chord.length * half_bin) - rank(chord.length / half_bin),
                                  kFewestChordsInBin);
    if (share > kGapShare) return chord.length / kBandwidthsPerChord;
  }
  return std::numeric_limits<double>::infinity();
}

}  // namespace

double default_bandwidth(const Survey& survey) {
  const auto& [sites, background] = survey;
  require(sites.size() > 1,
          "all points lie at one position, so no bandwidth follows from them; pass bandwidth");
  const Limits limits = neighbour_limits(sites, background);
  if (limits.widest <= limits.narrowest) return sites.scale() * limits.narrowest;
  return sites.scale() * std::clamp(gap_limit(sites, background, limits), limits.narrowest, limits.widest);
}

}  // namespace rkpd
