#include "support/memory.hpp"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <iomanip>
#include <stdexcept>

#include "support/checks.hpp"

namespace rkpd {
namespace {

constexpr double kAlwaysAvailable = 32 << 20;
constexpr std::size_t kLargeBlock = 4 << 20;

double page_size() { return static_cast<double>(sysconf(_SC_PAGESIZE)); }

// The first number in a file of the kernel's, or `otherwise` on systems that lack it.
double system_number(const char* path, double otherwise) {
  double number = 0;
  return std::ifstream(path) >> number ? number : otherwise;
}

double available_memory() {
  const double physical = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * page_size();
  const double container = system_number("/sys/fs/cgroup/memory.max", physical);
  rlimit address_space{};
  getrlimit(RLIMIT_AS, &address_space);
  const double mapped = system_number("/proc/self/statm", 0) * page_size();
  return std::min({physical, container, static_cast<double>(address_space.rlim_cur) - mapped});
}

}  // namespace

void require_memory(double bytes, std::string_view what, std::string_view way_out) {
  if (bytes <= kAlwaysAvailable) return;
  const double available = available_memory();
  if (bytes <= available) return;
  throw std::length_error(join(std::setprecision(3), what, " needs ", bytes / 1e9, " GB of memory, and ",
                               available / 1e9, " GB is available; ", way_out));
}

// glibc keeps freed blocks up to the size of the largest that it has yet unmapped, to a limit of 32 MB. This
// block is never touched, and has the effect that freeing any large array would.
void warm_allocator() {
  [[maybe_unused]] static const bool done = [] {
    void* volatile block = std::malloc(31 << 20);
    std::free(block);
    return true;
  }();
}

void advise_large([[maybe_unused]] void* block, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  if (bytes < kLargeBlock) return;
  const auto page = static_cast<std::size_t>(page_size());
  if (std::align(page, page, block, bytes)) madvise(block, bytes, MADV_HUGEPAGE);
#endif
}

}  // namespace rkpd
