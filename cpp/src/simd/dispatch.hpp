#pragma once

namespace rkpd::simd {

enum class Isa { baseline, avx2, avx512 };

/// The widest instruction set that the CPU has and the environment variable RKPD_SIMD allows.
Isa active_isa();

/// A table is a struct of function pointers that declares `template <Isa> static const Table& built_for()`.
/// Its file in kernels/ defines that, and instantiates it for `kIsa`.
template <class Table>
const Table& kernels() {
#ifdef __x86_64__
  if (active_isa() == Isa::avx512) return Table::template built_for<Isa::avx512>();
  if (active_isa() == Isa::avx2) return Table::template built_for<Isa::avx2>();
#endif
  return Table::template built_for<Isa::baseline>();
}

}  // namespace rkpd::simd
