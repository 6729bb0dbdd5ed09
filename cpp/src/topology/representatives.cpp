#include "topology/representatives.hpp"

#include <algorithm>
#include <set>

#include "support/parallel.hpp"

namespace rkpd::topology {

/// A sum of critical k-cells over Z/2.
class Representatives::Chain {
 public:
  Chain(const Gradient& gradient, std::size_t k, std::span<const Id> cells) : cells_(Earlier{&gradient, k}) {
    add(cells);
  }

  void add(std::span<const Id> cells) {
    checkpoint();
    for (const Id cell : cells) {
      if (const auto [place, is_new] = cells_.insert(cell); !is_new) cells_.erase(place);
    }
  }
  bool empty() const { return cells_.empty(); }
  Id youngest() const { return *cells_.rbegin(); }
  std::vector<Id> cells() const { return {cells_.begin(), cells_.end()}; }

 private:
  struct Earlier {
    const Gradient* gradient;
    std::size_t k;
    bool operator()(Id a, Id b) const { return gradient->enters_before(k, a, b); }
  };
  std::set<Id, Earlier> cells_;
};

const Representatives::Reduced& Representatives::reduced(std::size_t k, Id cell) {
  struct Pending {
    Id cell;
    Chain boundary;
    std::vector<Id> added;
  };
  // Columns can depend on each other too deeply for recursion.
  std::vector<Pending> stack;
  const auto open = [&](Id column) {
    stack.push_back({column, Chain(gradient_, k - 1, flow_.boundary(gradient_.cells[k][column].cell)), {}});
  };
  if (!reduced_[k].contains(cell)) open(cell);
  while (!stack.empty()) {
    Pending& top = stack.back();
    const Id killer = top.boundary.empty() ? top.cell : killers_[k - 1][top.boundary.youngest()];
    if (killer == top.cell) {
      reduced_[k].emplace(top.cell, Reduced{top.boundary.cells(), std::move(top.added)});
      stack.pop_back();
    } else if (const auto found = reduced_[k].find(killer); found != reduced_[k].end()) {
      top.boundary.add(found->second.boundary);
      top.added.push_back(killer);
    } else {
      open(killer);
    }
  }
  return reduced_[k].at(cell);
}

// The cell with the earlier ones that cancel its boundary.
std::vector<Id> Representatives::closed_chain(std::size_t k, Id cell) {
  std::vector<Id> cells;
  for (Chain rest(gradient_, k, {&cell, 1}); !rest.empty();) {
    cells.push_back(rest.youngest());
    rest.add({&cells.back(), 1});
    rest.add(reduced(k, cells.back()).added);
  }
  return cells;
}

std::vector<Cell> Representatives::cycle(std::size_t k, Origin origin) {
  std::vector<Cell> cells;
  for (const Id critical :
       origin.death == kNoCell ? closed_chain(k, origin.birth) : reduced(k + 1, origin.death).boundary) {
    checkpoint();
    flow_.append_chain(gradient_.cells[k][critical].cell, cells);
  }
  cells.erase(cancel_pairs(cells.begin(), cells.end()), cells.end());
  return cells;
}

bool Representatives::represents(std::size_t k, Origin origin, std::span<const Cell> cycle) {
  Chain chain(gradient_, k, flow_.project(cycle));
  if (chain.empty() || chain.youngest() != origin.birth) return false;
  while (origin.death != kNoCell && !chain.empty()) {
    const Id killer = killers_[k][chain.youngest()];
    if (killer == kNoCell || gradient_.enters_before(k + 1, origin.death, killer)) return false;
    chain.add(reduced(k + 1, killer).boundary);
  }
  return true;
}

}  // namespace rkpd::topology
