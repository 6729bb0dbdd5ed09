#include "simd/shell.hpp"

#include "simd/kernels/histogram.hpp"
#include "simd/kernels/packet.hpp"

namespace rkpd::simd {
namespace {

// Roughly, from a few dozen of the values.
double middle_of(const double* values, std::size_t count) {
  const std::size_t step = count / 64 * kLanes + kLanes;
  Vector offsets{};
  std::size_t taken = 1;
  for (std::size_t i = 0; i + kLanes <= count; i += step, taken += kLanes)
    offsets += load(values + i) - values[0];
  return values[0] + sum(offsets) / taken;
}

// Bounds |x - p|^2 - t(x) for each point p and all x in a box, where t is the same for all points. With c the
// centre of the box and m any place, |x - p|^2 = |c - p|^2 - 2 (x - c).(p - m) + t(x). Taking m among the
// points makes the middle term small far from the cloud, where the triangle inequality is weak.
// Dim is 0 where the dimension is known only at run time.
template <int Dim>
void bracket(const Columns points, const double* box, double* __restrict lower, double* __restrict upper,
             double* __restrict scratch) {
  const std::size_t dim = Dim ? Dim : points.dim;
  double *centre = scratch, *width = centre + dim, *middle = width + dim;
  for (std::size_t j = 0; j < dim; ++j) {
    const double low = box[j], high = box[dim + j];
    centre[j] = low / 2 + high / 2;
    width[j] = 2 * (high - centre[j] > centre[j] - low ? high - centre[j] : centre[j] - low);
    middle[j] = middle_of(points.axes + j * points.stride, points.count);
  }
  const double rounding = (dim + 4) * __DBL_EPSILON__;
  for (std::size_t i = 0; i < points.count; i += kLanes) {
    Vector distances2{}, slack{};
    for (std::size_t j = 0; j < dim; ++j) {
      const Vector x = load(points.axes + j * points.stride + i), offset = x - middle[j];
      distances2 += (x - centre[j]) * (x - centre[j]);
      slack += width[j] * max(offset, -offset);
    }
    slack += rounding * (distances2 + slack);
    store(lower + i, distances2 - slack);
    store(upper + i, distances2 + slack);
  }
}

// Every ball's rim lies between those that the points' lower bounds and their upper bounds would give.
template <int Dim>
void divide_in(const Columns shell, const double* box, double enough, double* scratch, Division& division) {
  const std::size_t count = shell.count, dim = Dim ? Dim : shell.dim;
  double *lower = scratch, *upper = lower + division.stride;
  bracket<Dim>(shell, box, lower, upper, upper + division.stride);
  const Histogram histogram(range_of(lower, upper, count), count);
  const int inner = histogram.bin_reaching(enough, lower, shell.weights, count);
  const int outer = histogram.bin_reaching(enough, upper, shell.weights, count);
  const int beyond = (outer > inner ? outer : inner) + 1;  // Rounding can turn the two around.

  Division out = division;  // A copy stays in registers.
  Vector positions = lane_numbers();
  for_each_vector(0, count, [&](std::size_t i, Mask real) {
    const Mask in_all = histogram.before_bin(load(upper + i), inner);
    const Mask in_some = histogram.before_bin(load(lower + i), beyond);
    const unsigned inside = bits_of(real & in_all), doubtful = bits_of(real & in_some & ~in_all);
    for (std::size_t j = 0; j < dim; ++j) {
      store_chosen(out.doubtful + j * out.stride + out.doubtful_count,
                   load(shell.axes + j * shell.stride + i), doubtful);
    }
    store_chosen(out.doubtful + dim * out.stride + out.doubtful_count, load(shell.weights + i), doubtful);
    store_chosen(out.insiders + out.insider_count, positions, inside);
    out.doubtful_count += count_of(doubtful);
    out.insider_count += count_of(inside);
    positions += kLanes;
  });
  division = out;
}

void divide(const Columns& shell, const double* box, double enough, double* scratch, Division& division) {
  const auto kernel = shell.dim == 2 ? divide_in<2> : shell.dim == 3 ? divide_in<3> : divide_in<0>;
  kernel(shell, box, enough, scratch, division);
}

// In each lane, the squared radius of the ball is one of the distances from `low` to `high`.
struct Interval {
  Vector low, high;
  Vector weight_below, weight_through;  // Of the distances below `low`, and up to `high`.

  // Aims a little short, so that the pivots fall on both sides of the rim.
  Vector interpolate(double weight) const {
    const Vector pivot =
        low + (high - low) * ((weight - weight_below) / (weight_through - weight_below) * 0.98);
    return max(pivot < high ? pivot : low, low);
  }

  // Halves the count of doubles in between, so it ends the search on any spread of distances.
  Vector bisect() const {
    const Mask first = reinterpret_cast<Mask>(low), last = reinterpret_cast<Mask>(high);
    return reinterpret_cast<Vector>(first + ((last - first) >> 1));
  }
};

// Selects by passes that weigh the distances up to a pivot. Nothing moves, so the lanes stay together.
void narrow(Interval (&intervals)[kParts], const double* distances, const double* weights, std::size_t count,
            double enough) {
  constexpr int kInterpolatedPasses = 8;
  for (int pass = 0;; ++pass) {
    Packet low, high, pivot, weight{}, below{}, above = filled(kInfinity);
    for (int v = 0; v < kParts; ++v) {
      low.part[v] = intervals[v].low;
      high.part[v] = intervals[v].high;
      const bool slow = pass >= kInterpolatedPasses && pass % 2 == 0;
      pivot.part[v] = slow ? intervals[v].bisect() : intervals[v].interpolate(enough);
    }
    if (!any_below(low, high)) return;
    for (std::size_t i = 0; i < count; ++i) {
      for (int v = 0; v < kParts; ++v) {
        const Vector distance = load(distances + i * kPacket + v * kLanes);
        const Mask inside = distance <= pivot.part[v];
        weight.part[v] += keep(inside, broadcast(weights[i]));
        below.part[v] = max(keep(inside, distance), below.part[v]);
        // All ones is a NaN, which the minimum passes over.
        above.part[v] =
            min(reinterpret_cast<Vector>(inside | reinterpret_cast<Mask>(distance)), above.part[v]);
      }
    }
    for (int v = 0; v < kParts; ++v) {
      Interval& interval = intervals[v];
      const Mask open = interval.low < interval.high, full = weight.part[v] >= enough;
      interval.high = open & full ? below.part[v] : interval.high;
      interval.weight_through = open & full ? weight.part[v] : interval.weight_through;
      interval.low = open & ~full ? above.part[v] : interval.low;
      interval.weight_below = open & ~full ? weight.part[v] : interval.weight_below;
    }
  }
}

template <int Dim>
void measure_list(const Columns& points, const double* packet, double* distances,
                  Interval (&intervals)[kParts]) {
  Packet low = filled(kInfinity), high{};
  double total = 0;
  for_each_distance<Dim>(points, 0, points.count, packet, [&](std::size_t i, const Packet& distance) {
    store_packet(distances + i * kPacket, distance);
    total += points.weights[i];
    for (int v = 0; v < kParts; ++v) {
      low.part[v] = min(low.part[v], distance.part[v]);
      high.part[v] = max(high.part[v], distance.part[v]);
    }
  });
  for (int v = 0; v < kParts; ++v) intervals[v] = {low.part[v], high.part[v], Vector{}, broadcast(total)};
}

Balls search(const Columns& points, const double* packet, Quota quota, double* scratch) {
  const double* weights = points.weights;
  Interval intervals[kParts];
  const auto measure = points.dim == 2   ? measure_list<2>
                       : points.dim == 3 ? measure_list<3>
                                         : measure_list<0>;
  measure(points, packet, scratch, intervals);
  narrow(intervals, scratch, weights, points.count, quota.enough);
  Packet moment;
  for (int v = 0; v < kParts; ++v)
    moment.part[v] = (quota.weight - intervals[v].weight_below) * intervals[v].low;
  for (std::size_t i = 0; i < points.count; ++i) {
    for (int v = 0; v < kParts; ++v) {
      const Vector distance = load(scratch + i * kPacket + v * kLanes);
      moment.part[v] += weights[i] * keep(distance < intervals[v].low, distance);
    }
  }
  Balls balls;
  store_packet(balls.moment, moment);
  for (int v = 0; v < kParts; ++v) store(balls.radius2 + v * kLanes, intervals[v].low);
  return balls;
}

}  // namespace

template <Isa>
const ShellKernels& ShellKernels::built_for() {
  static constexpr ShellKernels kTable{simd::divide, simd::search};
  return kTable;
}
template const ShellKernels& ShellKernels::built_for<kIsa>();

}  // namespace rkpd::simd
