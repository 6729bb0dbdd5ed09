#include "simd/ball_mass.hpp"

#include "simd/kernels/exp.hpp"
#include "simd/kernels/vector.hpp"

namespace rkpd::simd {
namespace {

double mass_in_ball(const BallQuery& ball, const double* axes, std::size_t stride, std::size_t dim,
                    const double* masses, std::size_t count) {
  Vector index{}, total{};
  for (int lane = 0; lane < kLanes; ++lane) index[lane] = lane;
  for (std::size_t i = 0; i < count; i += kLanes, index += kLanes) {
    Vector squares{};
    for (std::size_t axis = 0; axis < dim; ++axis) {
      const Vector offset = load(axes + axis * stride + i) * ball.zoom - ball.centre[axis];
      squares += offset * offset;
    }
    Vector term = masses ? load(masses + i) : broadcast(1);
    if (ball.taper > 0) term *= exp2<kPreciseDegree>(-ball.taper * squares);
    term = squares < ball.squared_radius ? term : Vector{};
    total += index < static_cast<double>(count) ? term : Vector{};
  }
  return sum(total);
}

}  // namespace

template <Isa>
const BallMassKernels& BallMassKernels::built_for() {
  static constexpr BallMassKernels table{simd::mass_in_ball};
  return table;
}
template const BallMassKernels& BallMassKernels::built_for<kIsa>();

}  // namespace rkpd::simd
