#include "support/median.hpp"

#include <algorithm>
#include <numeric>
#include <random>
#include <vector>

#include "support/memory.hpp"
#include "support/parallel.hpp"

namespace rkpd {
namespace {

// The sample's median is off by 32 ranks at one standard deviation. The margin is five of those.
constexpr std::size_t kSample = 4096, kMargin = 160;

// The median of `total` values, of which `part` holds the middle ones and `below` are smaller.
double median_within(Buffer<double> part, std::size_t below, std::size_t total) {
  const auto upper = part.begin() + (total / 2 - below);
  std::nth_element(part.begin(), upper, part.end());
  return total % 2 == 1 ? *upper : std::midpoint(*std::max_element(part.begin(), upper), *upper);
}

}  // namespace

// Selection is serial and full of branches, so a sample first brackets the few values that could be the
// median.
double median(std::span<const double> values) {
  const std::size_t total = values.size();
  if (total > 8 * kSample) {
    std::vector<double> sample(kSample);
    std::mt19937_64 random(total);
    for (double& value : sample) value = values[random() % total];
    std::sort(sample.begin(), sample.end());
    const double low = sample[kSample / 2 - kMargin], high = sample[kSample / 2 + kMargin];
    const auto parts = parallel_map(total, kCheapGrain, [&](std::size_t begin, std::size_t end) {
      Buffer<double> kept(end - begin);
      std::size_t below = 0, count = 0;
      for (std::size_t i = begin; i < end; ++i) {
        kept[count] = values[i];
        const std::size_t under = values[i] < low, over = high < values[i];
        count += 1 - under - over;
        below += under;
      }
      return std::pair(below, Buffer<double>(kept.begin(), kept.begin() + count));
    });
    Buffer<double> middle;
    std::size_t below = 0;
    for (const auto& part : parts) {
      below += part.first;
      middle.insert(middle.end(), part.second.begin(), part.second.end());
    }
    if (below < total / 2 && below + middle.size() > total / 2)
      return median_within(std::move(middle), below, total);
  }
  return median_within({values.begin(), values.end()}, 0, total);
}

}  // namespace rkpd
