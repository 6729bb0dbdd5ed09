#include "simd/direct.hpp"

#include "simd/kernels/exp.hpp"
#include "simd/kernels/radial.hpp"

namespace rkpd::simd {
namespace {

// `scaled` is log2 of a Gaussian, or the square of a Matern kernel's sqrt(2 nu) r.
template <Profile kProfile>
inline Vector profile(Vector scaled) {
  if constexpr (kProfile == Profile::quick_gaussian) return exp2<kQuickDegree>(scaled);
  if constexpr (kProfile == Profile::gaussian) return exp2<kPreciseDegree>(scaled);
  const Vector r = sqrt(min(scaled, broadcast(1e4)));
  const Vector decay = exp2<kPreciseDegree>(r * (-1 / kLn2));
  if constexpr (kProfile == Profile::matern12) return decay;
  if constexpr (kProfile == Profile::matern32) return (1 + r) * decay;
  return (1 + r + r * r * (1.0 / 3)) * decay;
}

constexpr double profile_scale(Profile kind) {
  return kind == Profile::matern12   ? 1
         : kind == Profile::matern32 ? 3
         : kind == Profile::matern52 ? 5
                                     : -0.5 / kLn2;
}

// The targets lie along the lanes, so no sum ever crosses them.
template <Profile kProfile, int kVectors, int kSources>
[[gnu::always_inline]] inline void add_sources(const PairSum& sum, const std::uint32_t* chosen,
                                               const double* block, double scale, Vector* total) {
  const std::size_t dim = sum.dim;
  const double* sources[kSources];
  for (int s = 0; s < kSources; ++s) sources[s] = sum.sources + chosen[s] * (dim + 1);
  Vector values[kSources * kVectors] = {};
  for (std::size_t axis = 0; axis < dim; ++axis) {
#pragma GCC unroll 8
    for (int i = 0; i < kSources * kVectors; ++i) {
      const int s = i % kSources, v = i / kSources;
      const Vector difference = load(block + axis * kTargetBlock + v * kLanes) - sources[s][axis];
      values[s * kVectors + v] += difference * difference;
    }
  }
  if constexpr (kProfile == Profile::radial) apply_radial<kSources * kVectors>(sum.radial, values);
#pragma GCC unroll 8
  for (int i = 0; i < kSources * kVectors; ++i) {
    if constexpr (kProfile != Profile::radial) values[i] = profile<kProfile>(values[i] * scale);
    total[i % kVectors] += sources[i / kVectors][dim] * values[i];
  }
}

template <Profile kProfile, int kVectors>
void add_block(const PairSum& sum, const std::uint32_t* chosen, std::size_t count, const double* block,
               double* totals) {
  const double scale = profile_scale(kProfile) / (sum.bandwidth * sum.bandwidth);
  Vector total[kVectors] = {};
  std::size_t i = 0;
  // Two sources at a time give enough independent steps to keep the arithmetic units busy.
  for (; i + 2 <= count; i += 2) add_sources<kProfile, kVectors, 2>(sum, chosen + i, block, scale, total);
  if (i < count) add_sources<kProfile, kVectors, 1>(sum, chosen + i, block, scale, total);
  for (int v = 0; v < kVectors; ++v) store(totals + v * kLanes, total[v]);
}

template <Profile kProfile>
void add_pairs_with(const PairSum& sum, const std::uint32_t* chosen, std::size_t count, std::size_t begin,
                    std::size_t end, double* scratch) {
  constexpr decltype(&add_block<kProfile, 1>) kByVectors[] = {add_block<kProfile, 1>, add_block<kProfile, 2>,
                                                              add_block<kProfile, 3>, add_block<kProfile, 4>};
  constexpr std::size_t kBlock = 4 * kLanes;
  for (; begin < end; begin += kBlock) {
    const std::size_t size = end - begin < kBlock ? end - begin : kBlock;
    const std::size_t vectors = (size + kLanes - 1) / kLanes;
    for (std::size_t axis = 0; axis < sum.dim; ++axis) {
      const double* from = sum.targets + axis * sum.target_stride + begin;
      for (std::size_t v = 0; v < vectors; ++v) {
        store(scratch + axis * kTargetBlock + v * kLanes, load(from + v * kLanes) * sum.unit);
      }
    }
    double totals[kBlock];
    kByVectors[vectors - 1](sum, chosen, count, scratch, totals);
    for (std::size_t i = 0; i < size; ++i) sum.sums[begin + i] += totals[i];
  }
}

void add_pairs(const PairSum& sum, const std::uint32_t* chosen, std::size_t count, std::size_t begin,
               std::size_t end, double* scratch) {
  constexpr decltype(&add_pairs) kByProfile[] = {
      add_pairs_with<Profile::quick_gaussian>, add_pairs_with<Profile::gaussian>,
      add_pairs_with<Profile::matern12>,       add_pairs_with<Profile::matern32>,
      add_pairs_with<Profile::matern52>,       add_pairs_with<Profile::radial>};
  kByProfile[static_cast<int>(sum.profile)](sum, chosen, count, begin, end, scratch);
}

std::size_t select_near(const PairSum& sum, const double* box, double squared_reach,
                        const std::uint32_t* chosen, std::size_t count, std::uint32_t* near) {
  const std::size_t dim = sum.dim;
  std::size_t kept = 0;
  for (std::size_t begin = 0; begin < count; begin += kLanes) {
    const std::size_t size = count - begin < kLanes ? count - begin : kLanes;
    const double* rows[kLanes];
    for (std::size_t lane = 0; lane < kLanes; ++lane)
      rows[lane] = sum.sources + chosen[begin + (lane < size ? lane : 0)] * (dim + 1);
    Vector squared{};
    for (std::size_t axis = 0; axis < dim; ++axis) {
      Vector coordinate;
      for (int lane = 0; lane < kLanes; ++lane) coordinate[lane] = rows[lane][axis];
      const Vector gap = coordinate - min(max(coordinate, broadcast(box[axis])), broadcast(box[dim + axis]));
      squared += gap * gap;
    }
    const Mask within = squared <= squared_reach;
    for (std::size_t lane = 0; lane < size; ++lane) {
      near[kept] = chosen[begin + lane];
      kept -= within[lane];
    }
  }
  return kept;
}

}  // namespace

template <Isa>
const DirectKernels& DirectKernels::built_for() {
  static constexpr DirectKernels kTable{simd::add_pairs, simd::select_near};
  return kTable;
}
template const DirectKernels& DirectKernels::built_for<kIsa>();

}  // namespace rkpd::simd
