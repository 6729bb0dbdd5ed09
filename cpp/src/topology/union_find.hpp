#pragma once

#include <numeric>

#include "topology/gradient.hpp"

namespace rkpd::topology {

class UnionFind {
 public:
  explicit UnionFind(std::size_t size) : parents_(size) { std::iota(parents_.begin(), parents_.end(), 0); }

  Id root(Id node) {
    while (parents_[node] != node) node = parents_[node] = parents_[parents_[node]];
    return node;
  }
  /// `other` is a root.
  void absorb(Id survivor, Id other) { parents_[other] = survivor; }

 private:
  Buffer<Id> parents_;
};

}  // namespace rkpd::topology
