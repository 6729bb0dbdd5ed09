#include <doctest/doctest.h>

#include <atomic>
#include <chrono>
#include <new>
#include <thread>

#include "support/memory.hpp"
#include "support/parallel.hpp"

using namespace rkpd;

TEST_CASE("every task runs once, over many rounds and when nested") {
  const ExecutionScope scope({.threads = 4});
  std::vector<int> runs(64);
  for (int round = 0; round < 200; ++round) {
    parallel_tasks(8, [&](std::size_t outer) {
      parallel_tasks(8, [&](std::size_t inner) { ++runs[8 * outer + inner]; });
    });
  }
  CHECK(runs == std::vector<int>(64, 200));
}

TEST_CASE("a failed allocation in a worker reaches the caller, and the team goes on") {
  const ExecutionScope scope({.threads = 3});
  std::atomic<bool> thrown = false;
  const auto fail_in_a_helper = [&](std::size_t) {
    if (worker_index() != 0) {
      thrown = true;
      throw std::bad_alloc();
    }
    while (!thrown) std::this_thread::yield();
  };
  CHECK_THROWS_AS(parallel_tasks(3, fail_in_a_helper), std::bad_alloc);
  CHECK(parallel_sum(1000, 7, [](std::size_t begin, std::size_t end) {
          return static_cast<double>(end - begin);
        }) == 1000);
}

TEST_CASE("a stop request or a throwing callback ends endless tasks") {
  const auto endless = [](std::size_t) {
    for (;;) checkpoint();
  };
  SUBCASE("stop token") {
    std::stop_source source;
    const std::jthread canceller([&] {
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
      source.request_stop();
    });
    CHECK_THROWS_AS(
        [&] {
          const ExecutionScope scope({.threads = 2, .stop = source.get_token()});
          parallel_tasks(2, endless);
        }(),
        Cancelled);
  }
  SUBCASE("callback") {
    const ExecutionScope scope({.threads = 2, .progress = [](const Progress& progress) {
                                  throw std::domain_error(std::string(progress.stage));
                                }});
    const Stage stage("waiting");
    CHECK_THROWS_WITH_AS(parallel_tasks(2, endless), "waiting", std::domain_error);
  }
}

TEST_CASE("thread counts and memory past the limits are refused") {
  CHECK_THROWS_AS(ExecutionScope({.threads = -1}), std::invalid_argument);
  CHECK_THROWS_AS(require_memory(1e18, "this", "ask for less"), std::length_error);
}
