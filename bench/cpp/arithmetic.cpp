#include <algorithm>
#include <cmath>
#include <random>

#include "rkpd/density.hpp"
#include "stages.hpp"

namespace rkpd::bench {
namespace {

// Direct sums are quadratic, and their rate is steady long before this.
constexpr std::size_t kMostDirectPoints = 4000;

// The values of a density at its own points, which fill a unit cube.
Work self_sums(std::size_t size, std::size_t dim, double bandwidth, double operations,
               const Execution& execution) {
  std::mt19937_64 random(size);
  std::vector<double> coordinates(size * dim);
  for (double& x : coordinates) x = std::generate_canonical<double, 53>(random);
  return [=, density = kde({coordinates, dim}, {.bandwidth = bandwidth})] {
    density(density.points(), execution);
    return operations;
  };
}

// Every pair is within reach. It takes three operations for each axis, and 21 for the exponential and the
// sum.
template <std::size_t kDim>
Work direct_sums(const Input& in) {
  const std::size_t size = std::min(in.size, kMostDirectPoints);
  return self_sums(size, kDim, std::sqrt(kDim) / 4, (3.0 * kDim + 21) * size * size, in.execution);
}

// Each point is spread and read once: a multiply-add for each of 8^d nodes, and 56 for each axis of its
// window.
Work lattice_sums(const Input& in) {
  return self_sums(in.size, in.dim, 0.1, 4 * (std::pow(8, in.dim) + 56.0 * in.dim) * in.size, in.execution);
}

#ifdef __x86_64__
// Twelve independent chains of fused multiply-adds, on one core.
[[gnu::target("avx2,fma")]] double multiply_adds() {
  using Lanes = double __attribute__((vector_size(32)));
  constexpr int kChains = 12, kSteps = 1 << 20;
  Lanes chains[kChains] = {};
  const Lanes half{0.5, 0.5, 0.5, 0.5};
  for (int step = 0; step < kSteps; ++step) {
#pragma GCC unroll 12
    for (Lanes& chain : chains) asm volatile("vfmadd231pd %1, %1, %0" : "+x"(chain) : "x"(half));
  }
  return 8.0 * kChains * kSteps;
}
#endif

}  // namespace

std::vector<Stage> arithmetic_stages() {
  std::vector<Stage> all{{"operations: direct sums in 5-D", direct_sums<5>},
                         {"operations: direct sums in 100-D", direct_sums<100>},
                         {"operations: lattice sums", lattice_sums}};
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    all.push_back({"operations: peak with AVX2", [](const Input&) -> Work { return multiply_adds; }});
  }
#endif
  return all;
}

}  // namespace rkpd::bench
