#pragma once

#include <cstddef>

#include "support/parallel.hpp"

namespace rkpd {

/// Spaces out the checkpoints of one thread, where its steps differ too much in cost to be counted.
template <std::size_t kWorkPerCheckpoint>
class Pacer {
 public:
  void spend(std::size_t work) {
    work_ += work;
    if (work_ < kWorkPerCheckpoint) return;
    work_ = 0;
    checkpoint();
  }

 private:
  std::size_t work_ = 0;
};

}  // namespace rkpd
