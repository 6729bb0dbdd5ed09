#include "simd/dispatch.hpp"

#include <algorithm>
#include <cstdlib>
#include <string_view>

#include "support/checks.hpp"

namespace rkpd::simd {
namespace {

Isa supported_isa() {
#ifdef __x86_64__
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return Isa::baseline;
#ifdef RKPD_EMULATE_AVX512
  return Isa::avx512;
#else
  return __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl") ? Isa::avx512 : Isa::avx2;
#endif
#else
  return Isa::baseline;
#endif
}

Isa allowed_isa() {
  const char* setting = std::getenv("RKPD_SIMD");
  const std::string_view name = setting && *setting ? setting : "avx512";
  if (name == "baseline") return Isa::baseline;
  if (name == "avx2") return Isa::avx2;
  require(name == "avx512", "RKPD_SIMD is '", name, "'; use baseline, avx2 or avx512");
  return Isa::avx512;
}

}  // namespace

Isa active_isa() {
  static const Isa isa = std::min(supported_isa(), allowed_isa());
  return isa;
}

}  // namespace rkpd::simd
