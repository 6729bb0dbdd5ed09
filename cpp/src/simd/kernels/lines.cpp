#include "simd/lines.hpp"

#include "simd/kernels/bytes.hpp"

namespace rkpd::simd {
namespace {

using Bits = std::uint64_t;

constexpr Bits kAll = ~Bits{0};

std::size_t words_of(const Plane& plane) { return (plane.width + kWordColumns - 1) / kWordColumns; }

// The columns before the first that is set.
Bits before_first(Bits bits) { return (bits - 1) & ~bits; }

// One bit for each lane of compare(first), compare(first + kLanes), ... Those past `width` mean nothing.
template <class Compare>
Bits bits_of(std::size_t first, std::size_t width, const Compare& compare) {
  Bits bits = 0;
  for (std::size_t part = 0; part < kWordColumns && first + part < width; part += kBytes)
    bits |= Bits{lane_bits(narrow([&](std::size_t at) -> Mask { return compare(first + part + at); }))}
            << part;
  return bits;
}

// `value_at` gives the line's values from a column on. Among equal values the later counts as the larger.
template <class Values>
std::uint32_t mark_turns(const Plane& plane, const Line& line, std::uint32_t run, const Values& value_at) {
  const Bits flip = plane.superlevel ? kAll : 0;
  LineWord* word = line.words;
  // Beyond both ends the line is higher than any value.
  Bits fell = 1;
  for (std::size_t first = 0, width = plane.width; first < width; first += kWordColumns, ++word) {
    Bits falls =
        flip ^ bits_of(first, width, [&](std::size_t at) { return value_at(at) > value_at(at + 1); });
    if (width - first <= kWordColumns) falls &= (Bits{1} << (width - first - 1)) - 1;
    const Bits falls_into = falls << 1 | fell, minima = falls_into & ~falls, maxima = falls & ~falls_into;
    fell = falls >> (kWordColumns - 1);
    *word = {line.is_dual ? maxima : minima, line.is_dual ? minima : maxima, 0, run};
    run += __builtin_popcountll(word->ridges);
  }
  return run;
}

bool find_turns(const Plane& plane, const Line& line, const double* first, const double* second,
                std::uint32_t& run) {
  if (line.to_second == 0) {
    Mask nan_lanes{};
    run = mark_turns(plane, line, run, [&](std::size_t at) { return load(first + at); });
    for (std::size_t at = 0; at < plane.width; at += kLanes) {
      const Vector value = load(first + at);
      nan_lanes |= value != value;  // NOLINT(misc-redundant-expression)
    }
    return any(nan_lanes);
  }
  const auto larger = [&](std::size_t at) { return max(load(first + at), load(second + at)); };
  const auto smaller = [&](std::size_t at) { return min(load(first + at), load(second + at)); };
  run = plane.takes_larger ? mark_turns(plane, line, run, larger) : mark_turns(plane, line, run, smaller);
  const Bits flip = plane.takes_larger ? kAll : 0;
  for (std::size_t word = 0, words = words_of(plane); word < words; ++word) {
    line.words[word].second = flip ^ bits_of(word * kWordColumns, plane.width, [&](std::size_t at) {
                                return load(first + at) > load(second + at);
                              });
  }
  return false;
}

// The run that follows the ridges in some columns.
std::uint32_t run_after(const LineWord& word, Bits columns) {
  return word.first_run + __builtin_popcountll(word.ridges & columns);
}

// The pixel that gives a line its value in the first of `columns`.
std::uint32_t pixel_of(const Line& line, std::size_t word, Bits second, Bits columns) {
  const int column = __builtin_ctzll(columns);
  return line.first_pixel + word * kWordColumns + column + (second >> column & 1) * line.to_second;
}

void cross_ridges(const Plane& plane, const Line* lines, bool above, bool below, GraphCursor* graphs) {
  const Line line = *lines;
  const double* values = plane.values;
  GraphCursor along = graphs[line.is_dual], across = graphs[!line.is_dual];
  // Where neighbouring lines have a ridge in the same column, that of the dual line comes first.
  const auto passed = [&](Bits columns) { return before_first(columns) << !line.is_dual | !line.is_dual; };
  for (std::size_t i = 0, words = words_of(plane); i < words; ++i) {
    const LineWord word = line.words[i], upper = lines[-1].words[i], lower = lines[1].words[i];
    const Bits shares_upper = line.to_second ? ~word.second : upper.second;
    const Bits shares_lower = line.to_second ? word.second : ~lower.second;
    const Bits down = above ? word.ridges & upper.pits & shares_upper : 0;
    const Bits up = below ? word.ridges & lower.pits & shares_lower & ~down : 0;
    lines[-1].words[i].pits = upper.pits & ~down;
    lines[1].words[i].pits = lower.pits & ~up;
    for (Bits rest = down | up; rest != 0; rest &= rest - 1) {
      const std::uint32_t a = run_after(upper, passed(rest)), b = run_after(lower, passed(rest));
      const std::uint32_t swap = (a ^ b) & -static_cast<std::uint32_t>((up & rest & -rest) != 0);
      across.leads[a ^ swap] = b ^ swap;
    }
    for (Bits rest = word.ridges & ~(down | up); rest != 0; rest &= rest - 1) {
      const std::uint32_t pixel = pixel_of(line, i, word.second, rest),
                          run = run_after(word, before_first(rest));
      const double time = along.sign * values[pixel];
      *along.link++ = {{time, pixel}, run, run + 1};
      *across.link++ = {{-time, pixel}, run_after(upper, passed(rest)), run_after(lower, passed(rest))};
    }
  }
  graphs[line.is_dual].link = along.link;
  graphs[!line.is_dual].link = across.link;
}

void add_pits(const Plane& plane, const Line& shared_line, GraphCursor& shared_graph) {
  // Copies, which no store below can change.
  const Line line = shared_line;
  GraphCursor graph = shared_graph;
  for (std::size_t i = 0, words = words_of(plane); i < words; ++i) {
    const LineWord word = line.words[i];
    for (Bits rest = word.pits; rest != 0; rest &= rest - 1) {
      const std::uint32_t pixel = pixel_of(line, i, word.second, rest);
      *graph.node++ = {graph.sign * plane.values[pixel], pixel};
      graph.leads[run_after(word, before_first(rest))] = graph.lead++;
    }
  }
  shared_graph = graph;
}

}  // namespace

template <Isa>
const LineKernels& LineKernels::built_for() {
  static constexpr LineKernels kTable{simd::find_turns, simd::cross_ridges, simd::add_pits};
  return kTable;
}
template const LineKernels& LineKernels::built_for<kIsa>();

}  // namespace rkpd::simd
