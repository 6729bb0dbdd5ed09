#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <numeric>
#include <string_view>
#include <vector>

#include "rkpd/execution.hpp"
#include "support/memory.hpp"

namespace rkpd {

class Team;

/// Opened by every public entry. It gives the code below it threads, cancellation and progress. Inside
/// another scope it does nothing, so entries may call each other. Its threads end with it, so a process
/// can fork between calls.
class ExecutionScope {
 public:
  explicit ExecutionScope(const Execution& execution);
  ~ExecutionScope();

 private:
  std::unique_ptr<Team> team_;
};

/// Throws if the call was cancelled. It costs a clock read: call it every few milliseconds of work.
void checkpoint();

/// Names the work in progress while it lives. The outermost stage is the one reported.
class Stage {
 public:
  explicit Stage(std::string_view name);
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;
  ~Stage();

  /// Any thread may call it. It is also a checkpoint.
  void advance(double fraction) const;

 private:
  Team* team_ = nullptr;
};

/// The threads of the current scope, and this thread's number among them.
std::size_t worker_count();
std::size_t worker_index();

/// Runs task(0) ... task(count - 1) on the scope's threads, with a checkpoint before each, and rethrows
/// the first exception. Inside a task it runs serially.
void parallel_tasks(std::size_t count, const std::function<void(std::size_t)>& task);

/// Items in a chunk when each costs about a nanosecond: enough to be worth a thread's while.
inline constexpr std::size_t kCheapGrain = std::size_t{1} << 16;

/// Runs body(begin, end) on chunks of `grain` items. The chunks do not depend on the number of threads.
template <class Body>
void parallel_for(std::size_t size, std::size_t grain, const Body& body) {
  const auto chunk = [&](std::size_t index) { body(index * grain, std::min(size, (index + 1) * grain)); };
  parallel_tasks((size + grain - 1) / grain, std::cref(chunk));
}

/// The result of body(begin, end) for each chunk, in order.
template <class Body>
auto parallel_map(std::size_t size, std::size_t grain, const Body& body) {
  std::vector<decltype(body(size, size))> parts((size + grain - 1) / grain);
  parallel_for(size, grain,
               [&](std::size_t begin, std::size_t end) { parts[begin / grain] = body(begin, end); });
  return parts;
}

template <class Body>
double parallel_sum(std::size_t size, std::size_t grain, const Body& body) {
  const std::vector<double> parts = parallel_map(size, grain, body);
  return std::accumulate(parts.begin(), parts.end(), 0.0);
}

/// Scratch space with one copy for each thread.
template <class T>
class PerWorker {
 public:
  T& local() { return slots_[worker_index()].value; }

 private:
  struct alignas(kCacheLine) Slot {
    T value{};
  };
  std::vector<Slot> slots_ = std::vector<Slot>(worker_count());
};

}  // namespace rkpd
