#pragma once

#include <cstddef>
#include <cstdint>

#include "simd/dispatch.hpp"
#include "simd/events.hpp"

// The steps of topology/lines.hpp and strip.hpp, which explain lines, runs, pits and ridges.

namespace rkpd::simd {

/// The columns in a `LineWord`. A kernel reads up to this many values past the end of a row.
inline constexpr std::size_t kWordColumns = 64;

/// One bit for each column.
struct LineWord {
  std::uint64_t pits;
  std::uint64_t ridges;
  std::uint64_t second;     ///< Set where the line takes its value from the second of its rows.
  std::uint32_t first_run;  ///< The number of the run that holds the first column.
};

struct Line {
  LineWord* words;
  std::uint32_t first_pixel;
  std::uint32_t to_second;  ///< The pixels from its first row to its second, or 0 if it is a row.
  bool is_dual;
};

struct Plane {
  const double* values;
  std::size_t width;
  bool superlevel;
  bool takes_larger;  ///< Whether a line between two rows has the larger of their values.
};

/// Where the next node and link of a graph go. Links name runs, and `leads` is as in `topology::Contraction`.
struct GraphCursor {
  Event* node;
  Link* link;
  std::uint32_t* leads;
  std::uint32_t lead;  ///< To the next node.
  double sign;         ///< Times are the values times this.
};

struct LineKernels {
  /// Fills a line's words from its rows, and adds its ridges to `run`. Tells whether a row has a NaN.
  bool (*find_turns)(const Plane& plane, const Line& line, const double* first, const double* second,
                     std::uint32_t& run);
  /// Matches the ridges of `line[0]` with the pits of `line[-1]` and `line[1]` where that is allowed, and
  /// clears those pits. Each other ridge becomes a link of both graphs, which `graphs` holds by `is_dual`.
  void (*cross_ridges)(const Plane& plane, const Line* line, bool above, bool below, GraphCursor* graphs);
  /// Makes a node of each pit that is left.
  void (*add_pits)(const Plane& plane, const Line& line, GraphCursor& graph);

  template <Isa>
  static const LineKernels& built_for();
};

}  // namespace rkpd::simd
