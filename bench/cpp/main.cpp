// Times each stage of rkpd, and the whole job, through the C++ API. Prints JSON.

#include <getopt.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <exception>
#include <limits>
#include <sstream>
#include <string>

#include "stages.hpp"

namespace {

using rkpd::bench::Input;

constexpr auto kUsage =
    "usage: rkpd_bench [--sizes 1000,100000] [--dims 2,3] [--threads 1] [--seconds 0.3] [--only TEXT]\n";

struct Settings {
  std::vector<std::size_t> sizes{1000, 100'000};
  std::vector<std::size_t> dims{2, 3};
  std::vector<std::size_t> threads{1};
  double seconds = 0.3;
  std::string only;
};

std::vector<std::size_t> parse_list(const char* text) {
  std::vector<std::size_t> numbers;
  std::istringstream stream(text);
  for (std::string item; std::getline(stream, item, ',');) {
    const double number = std::stod(item);
    if (!(number >= 1 && number <= 1e9)) throw std::invalid_argument(item + " is not from 1 to 1e9");
    numbers.push_back(static_cast<std::size_t>(number));
  }
  return numbers;
}

Settings parse(int argc, char** argv) {
  constexpr option kOptions[] = {{"sizes", 1, nullptr, 'n'},   {"dims", 1, nullptr, 'd'},
                                 {"threads", 1, nullptr, 't'}, {"seconds", 1, nullptr, 's'},
                                 {"only", 1, nullptr, 'o'},    {}};
  Settings settings;
  for (int code = 0; (code = getopt_long(argc, argv, "", kOptions, nullptr)) != -1;) {
    if (code == 'n') settings.sizes = parse_list(optarg);
    if (code == 'd') settings.dims = parse_list(optarg);
    if (code == 't') settings.threads = parse_list(optarg);
    if (code == 's') settings.seconds = std::stod(optarg);
    if (code == 'o') settings.only = optarg;
    if (code == '?') throw std::invalid_argument("unknown option");
  }
  return settings;
}

// The best of as many runs as fit in the time, and at least one.
void measure(const rkpd::bench::Stage& stage, const Input& input, double budget, const char* separator) {
  const rkpd::bench::Work work = stage.prepare(input);
  double best = std::numeric_limits<double>::infinity(), spent = 0, result = 0;
  int runs = 0;
  for (; runs == 0 || spent < budget; ++runs) {
    const auto start = std::chrono::steady_clock::now();
    result = work();
    const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    best = std::min(best, seconds);
    spent += seconds;
  }
  std::printf(
      R"(%s{"stage": "%s", "points": %zu, "dim": %zu, "threads": %d, "seconds": %.4g, "runs": %d, "result": %.9g})",
      separator, std::string(stage.name).c_str(), input.size, input.dim, input.execution.threads, best, runs,
      result);
  std::fflush(stdout);
}

}  // namespace

int main(int argc, char** argv) try {
  const Settings settings = parse(argc, argv);
  const char* separator = "\n";
  std::printf("[");
  std::vector<rkpd::bench::Stage> all = rkpd::bench::stages();
  for (const auto& stage : rkpd::bench::arithmetic_stages()) all.push_back(stage);
  for (const rkpd::bench::Stage& stage : all) {
    if (stage.name.find(settings.only) == std::string_view::npos) continue;
    for (const std::size_t dim : settings.dims) {
      for (const std::size_t size : settings.sizes) {
        for (const std::size_t threads : settings.threads) {
          measure(stage, {size, dim, {.threads = static_cast<int>(threads)}}, settings.seconds, separator);
          separator = ",\n";
        }
      }
    }
  }
  std::printf("\n]\n");
} catch (const std::exception& error) {
  std::fprintf(stderr, "rkpd_bench: %s\n%s", error.what(), kUsage);
  return 2;
}
