#include "topology/order.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include "support/parallel.hpp"

// A radix sort from the top digit. One pass cuts the values into buckets that fit the cache. A second spreads
// each bucket over about as many slots as it has values, which leaves little for an insertion sort to do.

namespace rkpd::topology {
namespace {

using Key = std::uint64_t;
using Count = std::uint32_t;

struct [[gnu::packed]] Item {
  Key key;
  std::uint32_t position;
};

constexpr std::size_t kInsertionSize = 24;
constexpr std::size_t kCachedSize = 1 << 14;
constexpr int kMaxDigitBits = 15;

// Keys compare as the values do. Adding 0 makes the two zeros one.
Key key_of(double value) {
  const auto bits = std::bit_cast<std::int64_t>(value + 0.0);
  return bits ^ (bits >> 63 | std::numeric_limits<std::int64_t>::min());
}

// The leading bits in which a set of keys differ.
struct Digit {
  Key low = std::numeric_limits<Key>::max(), high = 0;
  int shift = 0;

  void include(Key key) {
    low = std::min(low, key);
    high = std::max(high, key);
  }
  void fit(std::size_t size) {
    const int bits = std::min<int>(std::bit_width(size), kMaxDigitBits);
    shift = std::max<int>(std::bit_width(high - low), bits) - bits;
  }
  std::size_t operator()(Key key) const { return (key - low) >> shift; }
  std::size_t buckets() const { return (*this)(high) + 1; }
};

void insertion_sort(const Item* from, Item* to, std::size_t size) {
  for (std::size_t i = 0; i < size; ++i) {
    const Item item = from[i];
    std::size_t j = i;
    for (; j > 0 && to[j - 1].key > item.key; --j) to[j] = to[j - 1];
    to[j] = item;
  }
}

void sort_items(Item* items, Item* spare, std::size_t size) {
  if (size <= kInsertionSize) return insertion_sort(items, items, size);
  if (size > kCachedSize) checkpoint();
  Digit digit;
  for (std::size_t i = 0; i < size; ++i) digit.include(items[i].key);
  if (digit.low == digit.high) return;
  digit.fit(size);
  std::vector<Count> ends(digit.buckets());
  for (std::size_t i = 0; i < size; ++i) ++ends[digit(items[i].key)];
  Count total = 0, largest = 0;
  for (Count& end : ends) {
    largest = std::max(largest, end);
    total += std::exchange(end, total);
  }
  for (std::size_t i = 0; i < size; ++i) spare[ends[digit(items[i].key)]++] = items[i];
  for (std::size_t bucket = 0, begin = 0; largest > kInsertionSize && bucket < ends.size();
       begin = ends[bucket++]) {
    if (ends[bucket] - begin > kInsertionSize) sort_items(spare + begin, items + begin, ends[bucket] - begin);
  }
  insertion_sort(spare, items, size);
}

// Fills `items` bucket by bucket, and returns where the buckets start and end.
std::vector<std::size_t> distribute(std::span<const double> values, Buffer<Item>& items) {
  const std::size_t size = values.size();
  const std::size_t grain = std::max(4 * kCheapGrain, size / 64);
  Digit digit;
  for (const Digit& part : parallel_map(size, grain, [&](std::size_t begin, std::size_t end) {
         Digit range;
         for (std::size_t i = begin; i < end; ++i) range.include(key_of(values[i]));
         return range;
       })) {
    digit.include(part.low);
    digit.include(part.high);
  }
  digit.fit(size);
  auto next = parallel_map(size, grain, [&, digit](std::size_t begin, std::size_t end) {
    std::vector<Count> counts(digit.buckets());
    for (std::size_t i = begin; i < end; ++i) ++counts[digit(key_of(values[i]))];
    return counts;
  });
  std::vector<std::size_t> cuts{0};
  Count total = 0;
  for (std::size_t bucket = 0; bucket < digit.buckets(); ++bucket) {
    for (std::vector<Count>& part : next) total += std::exchange(part[bucket], total);
    if (total > cuts.back()) cuts.push_back(total);
  }
  parallel_for(size, grain, [&, digit](std::size_t begin, std::size_t end) {
    Count* places = next[begin / grain].data();
    for (std::size_t i = begin; i < end; ++i) {
      const Key key = key_of(values[i]);
      items[places[digit(key)]++] = {key, static_cast<std::uint32_t>(i)};
    }
  });
  return cuts;
}

}  // namespace

Buffer<std::uint32_t> ascending_order(std::span<const double> values, const TieBreak& break_tie) {
  const std::size_t size = values.size();
  Buffer<Item> items(size);
  std::vector<std::size_t> cuts{0, size};
  if (size > kCachedSize) {
    cuts = distribute(values, items);
  } else {
    for (std::uint32_t i = 0; i < size; ++i) items[i] = {key_of(values[i]), i};
  }
  Buffer<std::uint32_t> order(size);
  PerWorker<Buffer<Item>> spares;
  // Each task takes the buckets that start in its range.
  parallel_for(size, kCachedSize, [&](std::size_t begin, std::size_t end) {
    for (auto cut = std::lower_bound(cuts.begin(), cuts.end(), begin); *cut < end; ++cut) {
      Buffer<Item>& spare = spares.local();
      spare.resize(cut[1] - cut[0]);
      sort_items(&items[cut[0]], spare.data(), spare.size());
      for (std::size_t i = cut[0]; i < cut[1]; ++i) order[i] = items[i].position;
      for (std::size_t first = cut[0], last = first; break_tie && first < cut[1]; first = last) {
        while (last < cut[1] && items[last].key == items[first].key) ++last;
        if (last - first > 1) break_tie({&order[first], last - first});
      }
    }
  });
  return order;
}

}  // namespace rkpd::topology
