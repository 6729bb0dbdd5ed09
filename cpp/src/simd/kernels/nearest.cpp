#include "simd/nearest.hpp"

#include "simd/kernels/vector.hpp"

namespace rkpd::simd {
namespace {

constexpr int kParts = kPacket / kLanes;
constexpr double kInfinity = __builtin_inf();

// One value for each query.
struct Packet {
  Vector part[kParts];
};

Packet load_packet(const double* from) {
  Packet packet;
  for (int v = 0; v < kParts; ++v) packet.part[v] = load(from + v * kLanes);
  return packet;
}

void store_packet(double* to, const Packet& packet) {
  for (int v = 0; v < kParts; ++v) store(to + v * kLanes, packet.part[v]);
}

Packet filled(double value) {
  Packet packet;
  for (Vector& part : packet.part) part = broadcast(value);
  return packet;
}

Vector keep(Mask mask, Vector value) {
  return reinterpret_cast<Vector>(mask & reinterpret_cast<Mask>(value));
}

[[gnu::always_inline]] inline bool any_below(const Packet& a, const Packet& b) {
  Mask below{};
  for (int v = 0; v < kParts; ++v) below |= a.part[v] < b.part[v];
#if RKPD_LANES == 4 && defined(__AVX__)
  return __builtin_ia32_movmskpd256(reinterpret_cast<Vector>(below)) != 0;
#else
  std::int64_t found = 0;
  for (int lane = 0; lane < kLanes; ++lane) found |= below[lane];
  return found != 0;
#endif
}

// Calls use(i, squared distances) for the points from `begin` to `end`. Dim is 0 where the dimension is known
// only at run time. Several points then go together, or each addition would wait for the one before.
template <int Dim, class Use>
[[gnu::always_inline]] inline void for_each_distance(const Columns& points, std::size_t begin,
                                                     std::size_t end, const double* packet, const Use& use) {
  constexpr std::size_t kTogether = Dim ? 1 : 4;
  for (std::size_t i = begin; i < end; i += kTogether) {
    Packet totals[kTogether]{};
    for (std::size_t j = 0; j < (Dim ? Dim : points.dim); ++j) {
      for (std::size_t p = 0; p < kTogether; ++p) {
        for (int v = 0; v < kParts; ++v) {
          const Vector gap = load(packet + j * kPacket + v * kLanes) - points.axes[j * points.stride + i + p];
          totals[p].part[v] = Dim && j == 0 ? gap * gap : totals[p].part[v] + gap * gap;
        }
      }
    }
    for (std::size_t p = 0; p < kTogether && i + p < end; ++p) use(i + p, totals[p]);
  }
}

// All queries of a packet walk the tree together. Each keeps its nearest distances sorted in its own lane,
// by minima and maxima alone, so the branches of a heap are gone and those of the walk are shared.
template <int Dim>
class TreeSearch {
 public:
  TreeSearch(const TreeView& tree, const double* packet, std::size_t count, double* nearest)
      : tree_(tree), packet_(packet), count_(count), nearest_(nearest) {
    for (std::size_t i = 0; i < count_; ++i) store_packet(nearest_ + i * kPacket, filled(kInfinity));
    visit(0);
    while (waiting_ % kBatch != 0) pending_[waiting_++] = filled(kInfinity);
    insert_pending();
  }

 private:
  static constexpr std::size_t kBatch = 4;
  static constexpr std::size_t kScan = 32;

  Packet worst() const { return load_packet(nearest_ + (count_ - 1) * kPacket); }

  [[gnu::always_inline]] Packet box_distance2(std::size_t node) const {
    const std::size_t dim = Dim ? Dim : tree_.points.dim;
    const double* box = tree_.boxes + 2 * dim * node;
    Packet total{};
    for (std::size_t j = 0; j < dim; ++j) {
      for (int v = 0; v < kParts; ++v) {
        const Vector x = load(packet_ + j * kPacket + v * kLanes);
        const Vector gap = x - min(max(x, broadcast(box[j])), broadcast(box[dim + j]));
        total.part[v] = j == 0 ? gap * gap : total.part[v] + gap * gap;
      }
    }
    return total;
  }

  void visit(std::size_t id) {
    const TreeNode& node = tree_.nodes[id];
    if (node.is_leaf()) return scan(node.begin, node.end);
    const Packet distances[2] = {box_distance2(node.left), box_distance2(node.right)}, limit = worst();
    // Only the queries that can still gain have a say in which child comes first.
    Vector lead{};
    for (int v = 0; v < kParts; ++v) {
      const Vector left = distances[0].part[v], right = distances[1].part[v];
      lead += keep(min(left, right) < limit.part[v], left - right);
    }
    const int first = sum(lead) > 0;
    if (any_below(distances[first], limit)) visit(first ? node.right : node.left);
    if (any_below(distances[1 - first], worst())) visit(first ? node.left : node.right);
  }

  void scan(std::size_t begin, std::size_t end) {
    const Columns points = tree_.points;
    const double* packet = packet_;
    while (begin < end) {
      const Packet limit = worst();
      std::size_t waiting = waiting_;
      const std::size_t stop = end - begin < kScan ? end : begin + kScan;
      for_each_distance<Dim>(points, begin, stop, packet, [&](std::size_t, const Packet& distance) {
        for (int v = 0; v < kParts; ++v) pending_[waiting].part[v] = distance.part[v];
        waiting += any_below(distance, limit);
      });
      begin = stop;
      waiting_ = waiting;
      insert_pending();
    }
  }

  // A batch passes through the sorted list at once, which saves loads and stores.
  void insert_pending() {
    double* nearest = nearest_;
    const std::size_t count = count_;
    for (; waiting_ >= kBatch; waiting_ -= kBatch) {
      Vector carried[kBatch][kParts];
      for (std::size_t b = 0; b < kBatch; ++b) {
        for (int v = 0; v < kParts; ++v) carried[b][v] = pending_[waiting_ - kBatch + b].part[v];
      }
      for (std::size_t i = 0; i < count; ++i) {
        for (int v = 0; v < kParts; ++v) {
          Vector held = load(nearest + i * kPacket + v * kLanes);
          for (auto& carry : carried) {
            const Vector larger = max(held, carry[v]);
            held = min(held, carry[v]);
            carry[v] = larger;
          }
          store(nearest + i * kPacket + v * kLanes, held);
        }
      }
    }
  }

  const TreeView& tree_;
  const double* packet_;
  std::size_t count_;
  double* nearest_;
  Packet pending_[kScan + kBatch];
  std::size_t waiting_ = 0;
};

Balls search_tree(const TreeView& tree, const double* packet, double weight, double* scratch) {
  const auto whole = static_cast<std::size_t>(weight);
  const std::size_t count = whole + (weight > whole);
  if (tree.points.dim == 2) {
    const TreeSearch<2> search(tree, packet, count, scratch);
  } else if (tree.points.dim == 3) {
    const TreeSearch<3> search(tree, packet, count, scratch);
  } else {
    const TreeSearch<0> search(tree, packet, count, scratch);
  }
  Balls balls;
  for (std::size_t lane = 0; lane < kPacket; lane += kLanes) {
    const Vector radius2 = load(scratch + (count - 1) * kPacket + lane);
    Vector moment = (weight - (count - 1)) * radius2;
    for (std::size_t i = 0; i + 1 < count; ++i) moment += load(scratch + i * kPacket + lane);
    store(balls.radius2 + lane, radius2);
    store(balls.moment + lane, moment);
  }
  return balls;
}

// In each lane, the squared radius of the ball is one of the distances from `low` to `high`.
struct Interval {
  Vector low, high;
  Vector weight_below, weight_through;  // Of the distances below `low`, and up to `high`.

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
    total += points.axes[points.dim * points.stride + i];
    for (int v = 0; v < kParts; ++v) {
      low.part[v] = min(low.part[v], distance.part[v]);
      high.part[v] = max(high.part[v], distance.part[v]);
    }
  });
  for (int v = 0; v < kParts; ++v) intervals[v] = {low.part[v], high.part[v], Vector{}, broadcast(total)};
}

Balls search_list(const Columns& points, const double* packet, double weight, double enough,
                  double* scratch) {
  const double* weights = points.axes + points.dim * points.stride;
  Interval intervals[kParts];
  const auto measure = points.dim == 2   ? measure_list<2>
                       : points.dim == 3 ? measure_list<3>
                                         : measure_list<0>;
  measure(points, packet, scratch, intervals);
  narrow(intervals, scratch, weights, points.count, enough);
  Packet moment;
  for (int v = 0; v < kParts; ++v) moment.part[v] = (weight - intervals[v].weight_below) * intervals[v].low;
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

// With c the centre of the box and m any point, |x - p|^2 = |c - p|^2 - 2 (x - c).(p - m) + t(x). Taking m
// among the points makes the middle term small far from the cloud, where the triangle inequality is not.
Range bracket(const Columns& points, const double* low, const double* high, double* lower, double* upper) {
  const std::size_t count = points.count, whole = count - count % kLanes;
  for (std::size_t i = 0; i < count; i += kLanes) {
    store(lower + i, Vector{});
    store(upper + i, Vector{});
  }
  for (std::size_t j = 0; j < points.dim; ++j) {
    const double* axis = points.axes + j * points.stride;
    Vector offsets{};
    for (std::size_t i = 0; i < whole; i += kLanes) offsets += load(axis + i) - axis[0];
    const double mean = axis[0] + sum(offsets) / whole, centre = low[j] / 2 + high[j] / 2;
    const double width = 2 * (high[j] - centre > centre - low[j] ? high[j] - centre : centre - low[j]);
    for (std::size_t i = 0; i < count; i += kLanes) {
      const Vector x = load(axis + i);
      store(lower + i, load(lower + i) + (x - centre) * (x - centre));
      store(upper + i, load(upper + i) + width * max(x - mean, mean - x));
    }
  }
  const double rounding = (points.dim + 4) * __DBL_EPSILON__;
  Vector least = broadcast(lower[0]), most = least, position;
  for (int lane = 0; lane < kLanes; ++lane) position[lane] = lane;
  for (std::size_t i = 0; i < count; i += kLanes, position += kLanes) {
    const Vector middle = load(lower + i), slack = load(upper + i) + rounding * (middle + load(upper + i));
    store(lower + i, middle - slack);
    store(upper + i, middle + slack);
    const Mask real = position < static_cast<double>(count);
    least = real ? min(least, middle - slack) : least;
    most = real ? max(most, middle + slack) : most;
  }
  Range range{least[0], most[0]};
  for (int lane = 1; lane < kLanes; ++lane) {
    range.low = least[lane] < range.low ? least[lane] : range.low;
    range.high = most[lane] > range.high ? most[lane] : range.high;
  }
  return range;
}

}  // namespace

template <Isa>
const NearestKernels& NearestKernels::built_for() {
  static constexpr NearestKernels table{simd::search_tree, simd::search_list, simd::bracket};
  return table;
}
template const NearestKernels& NearestKernels::built_for<kIsa>();

}  // namespace rkpd::simd
