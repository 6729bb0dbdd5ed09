#pragma once

#include <cstdint>
#include <numeric>

#include "support/memory.hpp"

namespace rkpd::topology {

class UnionFind {
 public:
  using Node = std::uint32_t;

  explicit UnionFind(std::size_t size) : parents_(size) { std::iota(parents_.begin(), parents_.end(), 0); }

  Node root(Node node) {
    while (parents_[node] != node) node = parents_[node] = parents_[parents_[node]];
    return node;
  }
  /// `other` is a root.
  void absorb(Node survivor, Node other) { parents_[other] = survivor; }

 private:
  Buffer<Node> parents_;
};

}  // namespace rkpd::topology
