#include "simd/stamp.hpp"

#include "simd/kernels/exp.hpp"
#include "simd/kernels/radial.hpp"

namespace rkpd::simd {
namespace {

// One axis of a stamp, over whole vectors that cover the nodes within reach.
struct StampAxis {
  int begin = 0;
  int end = 1;
  double values[kMaxStampSide];

  // With value(squared distance), or `outside` for the other lanes, so that no result depends on their
  // number.
  template <class Value>
  bool fill(double centre, double step, double reach, int side, const Value& value, double outside) {
    const double low = (centre - reach) / step, high = (centre + reach) / step;
    if (!(high >= 0 && low <= side - 1)) return false;
    begin = low > 0 ? static_cast<int>(low) : 0;
    end = high < side - 1 ? static_cast<int>(high) + 1 : side;
    const Vector lanes = lane_numbers();
    for (int i = begin / kLanes * kLanes; i < end; i += kLanes) {
      const Vector node = lanes + static_cast<double>(i);
      const Vector offset = node * step - centre;
      const Mask inside = (node >= broadcast(begin)) & (node < broadcast(end));
      store(values + i, inside ? value(offset * offset) : broadcast(outside));
    }
    return true;
  }
};

// Calls visit(row, its values on the first three axes, the last axis) on the rows within reach on each axis.
// The stamp's axes are the last of four, and the others have one node.
template <class Value, class Visit>
void for_stamp_rows(const Stamp& stamp, const double* centre, const Value& value, double outside,
                    const Visit& visit) {
  const int side = stamp.side;
  StampAxis axes[4];
  for (int axis = 0; axis < 4; ++axis) {
    const int own = axis - (4 - stamp.dim);
    if (own < 0) axes[axis].values[0] = value(Vector{})[0];
    if (own >= 0 && !axes[axis].fill(centre[own], stamp.step[own], stamp.radial.reach, side, value, outside))
      return;
  }
  double* const values = stamp.values;
  for (int i = axes[0].begin; i < axes[0].end; ++i) {
    for (int j = axes[1].begin; j < axes[1].end; ++j) {
      for (int k = axes[2].begin; k < axes[2].end; ++k)
        visit(values + ((i * side + j) * side + k) * side, axes[0].values[i], axes[1].values[j],
              axes[2].values[k], axes[3]);
    }
  }
}

void add_gaussian_stamp(const Stamp& stamp, const double* centre, double weight) {
  const auto gaussian = [](Vector squared) { return exp2<kPreciseDegree>(squared * (-0.5 / kLn2)); };
  const double negligible = gaussian(broadcast(stamp.radial.reach * stamp.radial.reach))[0];
  for_stamp_rows(stamp, centre, gaussian, 0,
                 [=](double* row, double a, double b, double c, const StampAxis& last) {
                   if (a * b * c < negligible) return;
                   const Vector scale = broadcast(weight * (a * b * c));
                   for (int l = last.begin / kLanes * kLanes, end = last.end; l < end; l += kLanes)
                     store(row + l, load(row + l) + scale * load(last.values + l));
                 });
}

// Vectors of nodes within reach wait in a list, to be evaluated many at once.
void add_radial_stamp(const Stamp& stamp, const double* centre, double weight) {
  constexpr int kBatch = 6, kEnough = 60;
  const Radial radial = stamp.radial;
  const double limit = radial.reach * radial.reach;
  Vector values[kEnough + kMaxStampSide / kLanes + kBatch];
  double* nodes[kEnough + kMaxStampSide / kLanes + 1];
  int count = 0;
  const auto flush = [&] {
    for (int i = 0; i < kBatch; ++i) values[count + i] = Vector{};
    for (int i = 0; i < count; i += kBatch) apply_radial<kBatch>(radial, values + i);
    for (int i = 0; i < count; ++i) store(nodes[i], load(nodes[i]) + weight * values[i]);
    count = 0;
  };
  const auto squared = [](Vector same) { return same; };
  for_stamp_rows(stamp, centre, squared, limit,
                 [&](double* row, double a, double b, double c, const StampAxis& last) {
                   if (a + b + c >= limit) return;
                   for (int l = last.begin / kLanes * kLanes; l < last.end; l += kLanes) {
                     values[count] = a + b + c + load(last.values + l);
                     nodes[count] = row + l;
                     count += any(values[count] < limit);
                   }
                   if (count >= kEnough) flush();
                 });
  flush();
}

}  // namespace

template <Isa>
const StampKernels& StampKernels::built_for() {
  static constexpr StampKernels kTable{add_gaussian_stamp, add_radial_stamp};
  return kTable;
}
template const StampKernels& StampKernels::built_for<kIsa>();

}  // namespace rkpd::simd
