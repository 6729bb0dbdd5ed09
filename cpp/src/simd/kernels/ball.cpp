#include "simd/ball.hpp"

#include "simd/kernels/histogram.hpp"

namespace rkpd::simd {
namespace {

// Dim is 0 where the dimension is known only at run time.
template <int Dim>
void measure_in(const Columns points, const Run* runs, std::size_t run_count, const double* __restrict query,
                double* __restrict distances2) {
  constexpr std::size_t kTogether = kPacket / kLanes;
  for (std::size_t run = 0; run < run_count; ++run) {
    const double* axes = points.axes + runs[run].begin;
    const std::size_t size = runs[run].size();
    for (std::size_t i = 0; i < size; i += kPacket) {
      Vector totals[kTogether]{};
      for (std::size_t j = 0; j < (Dim ? Dim : points.dim); ++j) {
        for (std::size_t v = 0; v < kTogether; ++v) {
          const Vector gap = load(axes + j * points.stride + i + v * kLanes) - query[j];
          totals[v] += gap * gap;
        }
      }
      for (std::size_t v = 0; v < kTogether; ++v) store(distances2 + i + v * kLanes, totals[v]);
    }
    distances2 += size;
  }
}

void measure(const Columns& points, const Run* runs, std::size_t run_count, const double* query,
             double* distances2) {
  const auto kernel = points.dim == 2 ? measure_in<2> : points.dim == 3 ? measure_in<3> : measure_in<0>;
  kernel(points, runs, run_count, query, distances2);
}

// A band of squared distances, with the weight below it and the weight up to its end.
struct Bracket {
  Range band;
  double below, through;

  double at(double share) const {
    const double distance2 = band.low + share * (band.high - band.low);
    return distance2 > band.high ? band.high : distance2 > band.low ? distance2 : band.low;
  }
};

Bracket weigh(const Candidates& points, Range band) {
  // Two sets of sums, or each addition would wait for the one before.
  Vector below[2]{}, through[2]{};
  const auto add = [&](int set, std::size_t i, Mask real) {
    const Vector distances2 = load(points.distances2 + i), weights = keep(real, load(points.weights + i));
    below[set] += keep(distances2 < band.low, weights);
    through[set] += keep(distances2 <= band.high, weights);
  };
  std::size_t done = 0;
  for (; done + 2 * kLanes < points.count; done += 2 * kLanes) {
    add(0, done, ~Mask{});
    add(1, done + kLanes, ~Mask{});
  }
  for_each_vector(done, points.count, [&](std::size_t i, Mask real) { add(0, i, real); });
  return {band, sum(below[0] + below[1]), sum(through[0] + through[1])};
}

// Closes in on the rim by interpolation. A pass that only weighs the points is several times faster than one
// that moves them or bins them.
Range narrow(const Candidates& points, Range band, double enough) {
  // Interpolation errs by the bend of the distribution, which fades, and by the noise of a count.
  constexpr double kBends[] = {0.08, 0.03, 0.03, 0.03};
  const double few = 24 + points.count / 64.0;
  Bracket known = weigh(points, band);
  for (const double bend : kBends) {
    const double weight = known.through - known.below, count = weight / points.usual_weight;
    if (count <= few) break;
    const double share = (enough - known.below) / weight, error = bend + 1 / __builtin_sqrt(count);
    const Bracket trial = weigh(points, {known.at(share - error), known.at(share + error)});
    if (trial.below >= enough) {
      known = {{known.band.low, trial.band.low}, known.below, trial.below};
    } else if (trial.through < enough) {
      known = {{trial.band.high, known.band.high}, trial.through, known.through};
    } else {
      known = trial;
    }
  }
  return known.band;
}

// Parts the candidates, again and again, into those that are in the ball, in doubt, and outside.
class Sieve {
 public:
  Sieve(const Candidates& points, double* scratch)
      : doubtful_(points), distances2_(scratch), weights_(scratch + points.count + kPacket) {}

  const Candidates& doubtful() const { return doubtful_; }
  double weight_inside() const { return weight_; }
  // The weight that is missing lies on the rim.
  BallSums finish(double radius2, double weight) const {
    return {radius2, moment_ + (weight - weight_) * radius2};
  }

  // The two tests are on squared distances. What passes the first passes the second.
  template <class Inside, class Reached>
  void sift(const Inside& is_inside, const Reached& is_reached) {
    const Candidates from = doubtful_;
    Vector weight{}, moment{};
    std::size_t count = 0;
    for_each_vector(0, from.count, [&](std::size_t i, Mask real) {
      const Vector distances2 = load(from.distances2 + i), weights = load(from.weights + i);
      const Mask inside = real & is_inside(distances2);
      weight += keep(inside, weights);
      moment += keep(inside, weights * distances2);
      const unsigned between = bits_of(inside) ^ bits_of(real & is_reached(distances2));
      if (between == 0) return;
      const unsigned kept = between & bits_of(weights > 0);
      store_chosen(distances2_ + count, distances2, kept);
      store_chosen(weights_ + count, weights, kept);
      count += count_of(kept);
    });
    weight_ += sum(weight);
    moment_ += sum(moment);
    doubtful_ = {distances2_, weights_, count, from.usual_weight};
  }

 private:
  Candidates doubtful_;
  double *distances2_, *weights_;
  double weight_ = 0, moment_ = 0;
};

BallSums select(const Candidates& candidates, Quota quota, Range band, double* scratch) {
  band = narrow(candidates, band, quota.enough);
  Sieve sieve(candidates, scratch);
  sieve.sift([=](Vector distances2) { return distances2 < band.low; },
             [=](Vector distances2) { return distances2 <= band.high; });
  // Each round keeps the one bin that the rim lies in.
  while (sieve.doubtful().count > 0) {
    const Candidates& points = sieve.doubtful();
    band = range_of(points.distances2, points.distances2, points.count);
    const Histogram histogram(band, points.count);
    if (histogram.has_one_bin()) break;
    const int rim = histogram.bin_reaching(quota.enough - sieve.weight_inside(), points.distances2,
                                           points.weights, points.count);
    sieve.sift([&](Vector distances2) { return histogram.before_bin(distances2, rim); },
               [&](Vector distances2) { return histogram.before_bin(distances2, rim + 1); });
  }
  return sieve.finish(band.low, quota.weight);
}

}  // namespace

template <Isa>
const BallKernels& BallKernels::built_for() {
  static constexpr BallKernels kTable{simd::measure, simd::select};
  return kTable;
}
template const BallKernels& BallKernels::built_for<kIsa>();

}  // namespace rkpd::simd
