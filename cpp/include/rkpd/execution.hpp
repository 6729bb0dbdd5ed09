#pragma once

#include <functional>
#include <stdexcept>
#include <stop_token>
#include <string_view>

namespace rkpd {

struct Progress {
  std::string_view stage;
  double fraction;  ///< Of this stage, from 0 to 1.
};

/// How a call runs. It never affects the result.
struct Execution {
  /// 0 takes the CPUs that this process may use, capped by OMP_NUM_THREADS.
  int threads = 0;
  /// A stop request ends the call with `Cancelled`.
  std::stop_token stop{};
  /// Runs on the calling thread, up to 20 times a second. What it throws ends the call.
  std::function<void(const Progress&)> progress{};
};

class Cancelled : public std::runtime_error {
 public:
  Cancelled() : std::runtime_error("the computation was cancelled") {}
};

}  // namespace rkpd
