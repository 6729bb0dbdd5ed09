#pragma once

#include <functional>
#include <span>

#include "simd/events.hpp"
#include "support/arrays.hpp"

namespace rkpd::topology {

using simd::Event;

/// May reorder events of equal time, and overwrite their times.
using TieBreak = std::function<void(std::span<Event>)>;

/// A stable sort. No time is NaN.
void sort_by_time(std::span<Event> events, const TieBreak& break_tie = {});

/// Sorted events for the times time_of(0) ... time_of(count - 1), named by those positions.
template <class TimeOf>
Buffer<Event> sorted_events(std::size_t count, const TimeOf& time_of, const TieBreak& break_tie = {}) {
  Buffer<Event> events(count);
  for_each_index(count, [&](std::uint32_t i) { events[i] = {time_of(i), i}; });
  sort_by_time(events, break_tie);
  return events;
}

}  // namespace rkpd::topology
