#include "topology/order.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <numeric>

#include "support/parallel.hpp"

// A radix sort. One pass on the top digit cuts a long list into buckets that fit the cache. Each bucket is
// then sorted, from the lowest digit up, on just enough leading bits to tell nearly all of its times apart.

namespace rkpd::topology {
namespace {

using Key = std::uint64_t;
using Count = std::uint32_t;

constexpr std::size_t kInsertionSize = 32;
// A bucket's words then fit the second-level cache.
constexpr std::size_t kCachedSize = 1 << 15;
// The sign, the exponent and three bits more.
constexpr int kTopDigitBits = 15;
// The counts then fit the first-level cache.
constexpr int kMaxDigitBits = 11;
// With 2^4 slots for each event, few share one.
constexpr int kSpareBits = 4;
constexpr int kMantissaBits = std::numeric_limits<double>::digits - 1;

// Keys compare as the times do. Adding 0 makes the two zeros one.
Key key_of(double time) {
  const auto bits = std::bit_cast<std::int64_t>(time + 0.0);
  return bits ^ (bits >> 63 | std::numeric_limits<std::int64_t>::min());
}

// The bits in which any key differs from that of `time`.
Key differing_bits(std::span<const Event> events, double time) {
  Key bits = 0;
  for (const Event& event : events) bits |= key_of(event.time) ^ key_of(time);
  return bits;
}

struct Digit {
  int shift, bits;

  std::size_t slots() const { return std::size_t{1} << bits; }
  std::size_t operator()(Key key) const { return key >> shift & (slots() - 1); }
};

// Calls visit(first, count) for each run of two or more positions below `size` with the same label.
template <class Label, class Visit>
void for_each_run(std::size_t size, const Label& label, const Visit& visit) {
  for (std::size_t last = 1; last < size; ++last) {
    const std::size_t first = last - 1;
    while (last < size && label(last) == label(first)) ++last;
    if (last - first > 1) visit(first, last - first);
  }
}

void insertion_sort(std::span<Event> events) {
  for (std::size_t i = 1; i < events.size(); ++i) {
    const double time = events[i].time;
    const std::uint32_t name = events[i].name;
    std::size_t j = i;
    for (; j > 0 && events[j - 1].time > time; --j) events[j] = events[j - 1];
    events[j] = {time, name};
  }
}

// What is moved about is one word for each event: part of its key, and below that its position.
class BucketSort {
 public:
  void sort(std::span<const Event> events, Event* target) {
    const std::size_t size = events.size();
    const Key differing = size > kInsertionSize ? differing_bits(events, events[0].time) : 0;
    if (differing == 0) {
      std::copy(events.begin(), events.end(), target);
      if (size <= kInsertionSize) insertion_sort({target, size});
      return;
    }
    // Signs and exponents tell few times apart, so their bits do not count.
    const int top = std::bit_width(differing), bottom = std::countr_zero(differing),
              size_bits = std::bit_width(size);
    const int shift = std::max({bottom, top - kHalf, std::min(top, kMantissaBits) - size_bits - kSpareBits});
    words_.resize(size);
    for (std::size_t i = 0; i < size; ++i) words_[i] = key_of(events[i].time) >> shift << kHalf | i;
    sort_words(top - shift, std::min(size_bits, kMaxDigitBits));
    for (std::size_t i = 0; i < size; ++i) target[i] = events[static_cast<std::uint32_t>(words_[i])];
    if (shift == bottom) return;
    for_each_run(
        size, [words = words_.data()](std::size_t i) { return words[i] >> kHalf; },
        [&](std::size_t first, std::size_t count) { sort_by_time({target + first, count}); });
  }

 private:
  static constexpr int kHalf = 32;

  void sort_words(int bits, int max_digit_bits) {
    const int passes = (bits - 1) / max_digit_bits + 1;
    spare_.resize(words_.size());
    for (Digit digit{kHalf, (bits - 1) / passes + 1}; digit.shift < kHalf + bits; digit.shift += digit.bits) {
      if (words_.size() > kCachedSize) checkpoint();
      std::array<Count, 1 << kMaxDigitBits> places;
      std::fill_n(places.begin(), digit.slots(), 0);
      for (const Key word : words_) ++places[digit(word)];
      std::exclusive_scan(places.begin(), places.begin() + digit.slots(), places.begin(), Count{0});
      for (const Key word : words_) spare_[places[digit(word)]++] = word;
      std::swap(words_, spare_);
    }
  }

  Buffer<Key> words_, spare_;
};

// Fills `target` bucket by bucket, and returns where the buckets start and end.
std::vector<std::size_t> distribute(std::span<const Event> events, Event* target) {
  const std::size_t size = events.size(), grain = std::max(2 * kCheapGrain, size / 64);
  const auto part = [&](std::size_t begin, std::size_t end) { return events.subspan(begin, end - begin); };
  const std::vector<Key> differing = parallel_map(size, grain, [&](std::size_t begin, std::size_t end) {
    return differing_bits(part(begin, end), events[0].time);
  });
  const int top = std::bit_width(*std::max_element(differing.begin(), differing.end()));
  const Digit digit{std::max(top - kTopDigitBits, 0), std::min(top, kTopDigitBits)};
  auto places = parallel_map(size, grain, [&, digit](std::size_t begin, std::size_t end) {
    std::vector<Count> counts(digit.slots());
    for (const Event& event : part(begin, end)) ++counts[digit(key_of(event.time))];
    return counts;
  });
  std::vector<std::size_t> cuts{0};
  Count total = 0;
  for (std::size_t slot = 0; slot < digit.slots(); ++slot) {
    for (std::vector<Count>& counts : places) total += std::exchange(counts[slot], total);
    if (total > cuts.back()) cuts.push_back(total);
  }
  parallel_for(size, grain, [&](std::size_t begin, std::size_t end) {
    const Digit local = digit;
    Count* next = places[begin / grain].data();
    for (const Event& event : part(begin, end)) target[next[local(key_of(event.time))]++] = event;
  });
  return cuts;
}

void break_ties(std::span<Event> events, const TieBreak& break_tie) {
  if (!break_tie) return;
  for_each_run(
      events.size(), [&](std::size_t i) { return events[i].time; },
      [&](std::size_t first, std::size_t count) { break_tie(events.subspan(first, count)); });
}

void sort_in_buckets(std::span<Event> events, const TieBreak& break_tie) {
  Buffer<Event> buckets(events.size());
  const std::vector<std::size_t> cuts = distribute(events, buckets.data());
  PerWorker<BucketSort> sorts;
  // Each task takes the buckets that start in its range.
  parallel_for(events.size(), kCachedSize / 2, [&](std::size_t begin, std::size_t end) {
    for (auto cut = std::lower_bound(cuts.begin(), cuts.end(), begin); *cut < end; ++cut) {
      sorts.local().sort({&buckets[cut[0]], cut[1] - cut[0]}, &events[cut[0]]);
      break_ties(events.subspan(cut[0], cut[1] - cut[0]), break_tie);
    }
  });
}

}  // namespace

void sort_by_time(std::span<Event> events, const TieBreak& break_tie) {
  if (events.size() <= kInsertionSize) {
    insertion_sort(events);
  } else if (!std::ranges::is_sorted(events, {}, [](const Event& event) { return event.time; })) {
    if (events.size() > kCachedSize) return sort_in_buckets(events, break_tie);
    BucketSort().sort(std::vector(events.begin(), events.end()), events.data());
  }
  break_ties(events, break_tie);
}

}  // namespace rkpd::topology
