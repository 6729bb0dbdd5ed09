#include "support/parallel.hpp"

#include <sched.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>

#include "support/checks.hpp"
#include "support/memory.hpp"

namespace rkpd {
namespace {

using Clock = std::chrono::steady_clock;
using Task = std::function<void(std::size_t)>;

constexpr int kMaxThreads = 1024;
constexpr auto kProgressInterval = std::chrono::milliseconds(50);
// Parallel steps follow each other faster than a sleeping thread wakes, so a thread waits awake this long.
constexpr auto kSpinTime = std::chrono::microseconds(500);

struct Role {
  Team* team = nullptr;
  std::size_t index = 0;
  bool in_task = false;
};
thread_local Role current;

class Assume {
 public:
  explicit Assume(Role role) : previous_(std::exchange(current, role)) {}
  Assume(const Assume&) = delete;
  Assume& operator=(const Assume&) = delete;
  ~Assume() { current = previous_; }

 private:
  Role previous_;
};

int usable_cpus() {
#ifdef __linux__
  cpu_set_t cpus;
  if (sched_getaffinity(0, sizeof cpus, &cpus) == 0) return CPU_COUNT(&cpus);
#endif
  return std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

int default_threads() {
  const char* text = std::getenv("OMP_NUM_THREADS");
  const long cap = text ? std::strtol(text, nullptr, 10) : 0;
  return static_cast<int>(std::min<long>(usable_cpus(), cap > 0 ? cap : kMaxThreads));
}

}  // namespace

/// The calling thread, number 0, and helpers that start when there is first work for them.
class Team {
 public:
  explicit Team(Execution execution) : execution_(std::move(execution)) {
    require(execution_.threads >= 0 && execution_.threads <= kMaxThreads, "threads is ", execution_.threads,
            "; it must be from 1 to ", kMaxThreads, ", or left at its default");
    size_ = execution_.threads > 0 ? execution_.threads : default_threads();
  }
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;
  ~Team() {
    signal([&] { dismissed_ = true; });
  }

  std::size_t size() const { return size_; }

  void checkpoint() {
    if (failed_.load(std::memory_order_relaxed) || execution_.stop.stop_requested()) throw Cancelled();
    if (current.index != 0 || !execution_.progress || Clock::now() < next_report_) return;
    const Assume outsider({});  // The callback may start a computation of its own.
    execution_.progress({stage.empty() ? "working" : stage, fraction});
    next_report_ = Clock::now() + kProgressInterval;
  }

  void run(std::size_t count, const Task& task) {
    hire(std::min(count, size_) - 1);
    signal([&] {
      task_ = &task;
      open_ = true;
      count_ = count;
      next_ = 0;
      ++round_;
    });
    work(0);
    // A helper that has not woken yet is not waited for.
    signal([&] { open_ = false; });
    while (!wait([&] { return busy_ == 0; })) guarded([&] { checkpoint(); });
    if (failed_.exchange(false)) std::rethrow_exception(std::exchange(failure_, nullptr));
  }

  std::string_view stage;
  std::atomic<double> fraction = 0;

 private:
  void hire(std::size_t wanted) {
    try {
      while (helpers_.size() < wanted) helpers_.emplace_back(&Team::serve, this, helpers_.size() + 1);
    } catch (const std::system_error&) {
      return;  // The threads that did start do all of the work.
    }
  }

  void serve(std::size_t index) {
    for (std::size_t seen = 0; !dismissed_;) {
      if (!wait([&] { return dismissed_ || round_ != seen; })) continue;
      {
        const std::lock_guard lock(mutex_);
        seen = round_;
        if (!open_) continue;
        ++busy_;
      }
      work(index);
      signal([&] { --busy_; });
    }
  }

  void work(std::size_t index) {
    const Assume member({this, index, true});
    guarded([&] {
      for (std::size_t next = next_++; next < count_; next = next_++) {
        checkpoint();
        (*task_)(next);
      }
    });
  }

  template <class Action>
  void guarded(const Action& action) {
    try {
      action();
    } catch (...) {
      if (!failed_.exchange(true)) failure_ = std::current_exception();
    }
  }

  template <class Change>
  void signal(const Change& change) {
    {
      const std::lock_guard lock(mutex_);
      change();
    }
    changed_.notify_all();
  }

  // False if it timed out.
  template <class Ready>
  bool wait(const Ready& ready) {
    for (const auto limit = Clock::now() + kSpinTime; Clock::now() < limit; std::this_thread::yield()) {
      if (ready()) return true;
    }
    std::unique_lock lock(mutex_);
    return changed_.wait_for(lock, kProgressInterval, ready);
  }

  Execution execution_;
  std::size_t size_;
  Clock::time_point next_report_ = Clock::now() + kProgressInterval;

  std::mutex mutex_;
  std::condition_variable changed_;
  const Task* task_ = nullptr;
  bool open_ = false;
  std::size_t count_ = 0;
  std::atomic<std::size_t> next_ = 0;
  std::atomic<std::size_t> round_ = 0;
  std::atomic<std::size_t> busy_ = 0;
  std::atomic<bool> dismissed_ = false;
  std::atomic<bool> failed_ = false;
  std::exception_ptr failure_;
  std::vector<std::jthread> helpers_;  // Last, so that they are joined before the rest goes.
};

ExecutionScope::ExecutionScope(const Execution& execution) {
  if (current.team) return;
  if (execution.stop.stop_requested()) throw Cancelled();
  warm_allocator();
  team_ = std::make_unique<Team>(execution);
  current = {team_.get(), 0, false};
}

ExecutionScope::~ExecutionScope() {
  if (team_) current = {};
}

void checkpoint() {
  if (current.team) current.team->checkpoint();
}

Stage::Stage(std::string_view name) {
  if (!current.team || current.in_task || !current.team->stage.empty()) return;
  team_ = current.team;
  team_->stage = name;
  team_->fraction = 0;
}

Stage::~Stage() {
  if (team_) team_->stage = {};
}

void Stage::advance(double fraction) const {
  if (team_) team_->fraction = std::clamp(fraction, 0.0, 1.0);
  checkpoint();
}

std::size_t worker_count() { return current.team ? current.team->size() : 1; }
std::size_t worker_index() { return current.index; }

void parallel_tasks(std::size_t count, const Task& task) {
  if (count > 1 && worker_count() > 1 && !current.in_task) return current.team->run(count, task);
  for (std::size_t index = 0; index < count; ++index) {
    checkpoint();
    task(index);
  }
}

}  // namespace rkpd
