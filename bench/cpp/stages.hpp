#pragma once

#include <cstddef>
#include <functional>
#include <string_view>
#include <vector>

#include "rkpd/execution.hpp"

namespace rkpd::bench {

struct Input {
  std::size_t size;
  std::size_t dim;
  Execution execution;
};

/// The timed work. It returns a number from its result, which shows that two runs did the same thing.
using Work = std::function<double()>;

struct Stage {
  std::string_view name;
  /// Does what comes before the stage, untimed.
  std::function<Work(const Input&)> prepare;
};

std::vector<Stage> stages();

/// Stages whose result is their number of floating-point operations: the core's peak, and the kernel sums.
std::vector<Stage> arithmetic_stages();

}  // namespace rkpd::bench
