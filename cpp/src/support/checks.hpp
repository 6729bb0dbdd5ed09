#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>

#include "rkpd/points.hpp"

namespace rkpd {

/// The row of a point. `check_points` keeps every cloud within it.
using Row = std::uint32_t;
inline constexpr std::size_t kMaxPoints = 2'000'000'000;

template <class... Parts>
std::string join(const Parts&... parts) {
  std::ostringstream text;
  (text << ... << parts);
  return text.str();
}

/// The message should name the argument, its value and the way out.
template <class... Parts>
[[noreturn]] void refuse(const Parts&... message) {
  throw std::invalid_argument(join(message...));
}

template <class... Parts>
void require(bool holds, const Parts&... message) {
  if (!holds) refuse(message...);
}

void check_positive(double value, std::string_view name);

/// Whole rows of finite numbers, possibly none.
void check_points(Points points, std::string_view name);

/// As `check_points`, with at least one row. Weights are absent, or finite, non-negative and not all zero.
void check_sample(Points points, std::span<const double> sample_weight = {});

}  // namespace rkpd
