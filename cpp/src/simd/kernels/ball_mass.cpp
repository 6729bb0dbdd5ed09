#include "simd/ball_mass.hpp"

#include "simd/kernels/exp.hpp"
#include "simd/kernels/lanes.hpp"

namespace rkpd::simd {
namespace {

double mass_in_ball(const BallQuery& ball, const Columns& points, std::size_t begin, std::size_t end) {
  Vector total{};
  for_each_vector(begin, end, [&](std::size_t i, Mask present) {
    Vector squares{};
    for (std::size_t axis = 0; axis < points.dim; ++axis) {
      const Vector offset = load(points.axes + axis * points.stride + i) * ball.zoom - ball.centre[axis];
      squares += offset * offset;
    }
    Vector term = points.weights ? load(points.weights + i) : broadcast(1);
    if (ball.taper > 0) term *= exp2<kPreciseDegree>(-ball.taper * squares);
    total += keep(present & (squares < ball.squared_radius), term);
  });
  return sum(total);
}

}  // namespace

template <Isa>
const BallMassKernels& BallMassKernels::built_for() {
  static constexpr BallMassKernels kTable{simd::mass_in_ball};
  return kTable;
}
template const BallMassKernels& BallMassKernels::built_for<kIsa>();

}  // namespace rkpd::simd
