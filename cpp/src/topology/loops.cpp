#include "topology/loops.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <queue>
#include <unordered_set>

#include "support/parallel.hpp"
#include "topology/node_map.hpp"

namespace rkpd::topology {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
// How far a loop may stray from the algebraic one: two bandwidths on an automatic grid.
constexpr int kTubeRadius = 4;
// Keeps paths short where their cost would round to nothing.
constexpr double kLeastCost = 1e-9;

// Whether a path may go from a node in a direction.
using Passable = std::function<bool(Cell, Direction)>;

// Finds cheapest loops through a birth edge, by Dijkstra's search from both of its ends.
class LoopSearch {
 public:
  LoopSearch(const Terrain& terrain, Origin origin)
      : terrain_(terrain), lattice_(terrain.gradient.lattice()), origin_(origin) {
    const CriticalCell birth = terrain.gradient.cells[1][origin.birth];
    edge_ = birth.cell;
    ends_ = {lattice_.vertex(edge_, birth.corner),
             lattice_.vertex(edge_, birth.corner ^ lattice_.axes(edge_))};
    birth_ = terrain.gradient.heights[1][origin.birth];
    if (!terrain.field.is_density) base_ = terrain.gradient.heights[2][origin.death];
  }

  // Whether the edge from a node is in the complex when the loop closes, and could be part of that loop.
  bool is_older(Cell from, Direction direction) const {
    const Cell to = lattice_.step(from, direction), saddle = ends_[0];
    if (from == saddle || to == saddle) {
      const Gradient& gradient = terrain_.gradient;
      const Cell edge = lattice_.incident(from, direction);
      if (gradient.state(edge).is_critical())
        return gradient.enters_before(1, gradient.id(edge), origin_.birth);
      const Gradient::State state = gradient.state(saddle);
      return state.is_matched() && lattice_.incident(saddle, state.partner()) == edge;
    }
    const double height = terrain_.filtration.height(to);
    return height < birth_ || (height == birth_ && lattice_.index(to) < lattice_.index(saddle));
  }

  // Empty if there is none.
  std::vector<Cell> cheapest(const Passable& passable) const {
    std::array<Front, 2> fronts{Front(lattice_, ends_[0]), Front(lattice_, ends_[1])};
    double best = kInfinity;
    Cell meeting = 0;
    for (std::size_t round = 0; fronts[0].least() + fronts[1].least() < best; ++round) {
      if (round % 4096 == 0) checkpoint();
      Front &front = fronts[round % 2], &other = fronts[1 - round % 2];
      const auto [cost, node] = front.queue.top();
      front.queue.pop();
      if (cost > front.reached[node].cost) continue;
      const double leaving = cost + toll(node);
      for (Direction direction = 0; direction < 2 * lattice_.dim(); ++direction) {
        const Cell next = lattice_.step(node, direction);
        if (front.reached[next].cost <= leaving || !passable(node, direction)) continue;
        const double total = leaving + toll(next);
        if (total >= front.reached[next].cost) continue;
        front.reached[next] = {total, direction ^ 1};
        front.queue.emplace(total, next);
        if (total + other.reached[next].cost >= best) continue;
        best = total + other.reached[next].cost;
        meeting = next;
      }
    }
    if (best == kInfinity) return {};
    std::vector<Cell> edges;
    for (const std::size_t side : {0, 1}) {
      std::reverse(edges.begin(), edges.end());
      for (Cell node = meeting; node != ends_[side];) {
        const Direction back = fronts[side].reached[node].back;
        edges.push_back(lattice_.incident(node, back));
        node = lattice_.step(node, back);
      }
    }
    edges.push_back(edge_);
    return edges;
  }

  // Passes once along each edge of a cycle that is connected to the birth edge, by Hierholzer's algorithm.
  std::vector<Cell> walk(std::span<const Cell> cycle) const {
    std::unordered_set<Cell> unused(cycle.begin(), cycle.end());
    unused.erase(edge_);
    std::vector<Cell> edges;
    for (std::vector<std::pair<Cell, Cell>> trail{{edge_, ends_[1]}}; !trail.empty();) {
      const auto [edge, node] = trail.back();
      Direction direction = 0;
      while (direction < 2 * lattice_.dim() && !unused.erase(lattice_.incident(node, direction))) ++direction;
      if (direction < 2 * lattice_.dim()) {
        trail.emplace_back(lattice_.incident(node, direction), lattice_.step(node, direction));
      } else {
        edges.push_back(edge);
        trail.pop_back();
      }
    }
    return edges;
  }

 private:
  struct Front {
    struct Reached {
      double cost;
      Direction back;
    };
    using Entry = std::pair<double, Cell>;

    Front(const Lattice& lattice, Cell start) : reached(lattice, {kInfinity, 0}) {
      reached[start].cost = 0;
      queue.emplace(0, start);
    }
    double least() const { return queue.empty() ? kInfinity : queue.top().first; }

    NodeMap<Reached> reached;
    std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue;
  };

  // With a toll of density^-p, a ring of radius R and width s is cut short by s^2 / (p R). p is 4.
  double toll(Cell node) const {
    const double ratio = (base_ - birth_) / (base_ - terrain_.filtration.height(node));
    return std::isfinite(ratio) ? kLeastCost + ratio * ratio * ratio * ratio : 1;
  }

  const Terrain& terrain_;
  const Lattice& lattice_;
  Origin origin_;
  Cell edge_;
  std::array<Cell, 2> ends_;  // The saddle first.
  double birth_;
  double base_ = 0;  // The height that counts as no density at all.
};

}  // namespace

// The cheapest loop may go round a neighbouring hole. The search then keeps near the algebraic cycle, which
// is right but ragged, and failing that, on it.
std::vector<Cell> ridge_loop(const Terrain& terrain, Representatives& representatives, Origin origin) {
  const Lattice& lattice = terrain.gradient.lattice();
  const LoopSearch search(terrain, origin);
  std::vector<Cell> loop =
      search.cheapest([&](Cell node, Direction direction) { return search.is_older(node, direction); });
  if (representatives.represents(1, origin, loop)) return loop;

  const std::vector<Cell> cycle = representatives.cycle(1, origin);
  NodeMap<char> tube(lattice, 0);
  for (const Cell node : lattice.nodes_near(cycle, kTubeRadius)) tube[node] = 1;
  loop = search.cheapest([&](Cell node, Direction direction) {
    return tube[lattice.step(node, direction)] && search.is_older(node, direction);
  });
  if (representatives.represents(1, origin, loop)) return loop;

  const std::vector<Cell> ragged = search.walk(cycle);
  // Some classes need separate loops, as does the gap between nested rings. The one through the birth stands
  // in.
  return loop.empty() || representatives.represents(1, origin, ragged) ? ragged : loop;
}

std::vector<Cell> loop_nodes(const Lattice& lattice, std::span<const Cell> edges) {
  const auto ends = [&](Cell edge) {
    return std::array{lattice.vertex(edge, 0), lattice.vertex(edge, lattice.axes(edge))};
  };
  const auto first = ends(edges.front()), last = ends(edges.back());
  std::vector<Cell> nodes{first[0] == last[0] || first[0] == last[1] ? first[0] : first[1]};
  for (const Cell edge : edges) nodes.push_back(ends(edge)[ends(edge)[0] == nodes.back()]);
  return nodes;
}

std::vector<Cell> cut_corners(const Filtration& filtration, std::span<const Cell> nodes) {
  const Lattice& lattice = filtration.lattice();
  const double birth = filtration.height(nodes.front());
  std::vector<Cell> kept{nodes.front()};
  for (std::size_t i = 1; i + 1 < nodes.size(); ++i) {
    Direction onward = 0;
    while (lattice.step(nodes[i], onward) != nodes[i + 1]) ++onward;
    const Cell opposite = lattice.step(nodes[i - 1], onward);
    if (opposite == nodes[i] || kept.back() != nodes[i - 1] || filtration.height(opposite) > birth)
      kept.push_back(nodes[i]);
  }
  kept.push_back(nodes.back());
  return kept;
}

}  // namespace rkpd::topology
