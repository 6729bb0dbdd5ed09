#include "simd/nearest.hpp"

#include "simd/kernels/packet.hpp"

namespace rkpd::simd {
namespace {

// All queries of a packet walk the tree together. Each keeps its nearest distances sorted in its own lane,
// by minima and maxima alone, so the branches of a heap are gone and those of the walk are shared.
template <int Dim>
class TreeSearch {
 public:
  TreeSearch(const TreeView& tree, const double* packet, std::size_t count, double* nearest)
      : tree_(tree), packet_(packet), count_(count), nearest_(nearest) {
    for (std::size_t i = 0; i < count_; ++i) store_packet(nearest_ + i * kPacket, filled(kInfinity));
    visit(0);
    while (waiting_ % kBatch != 0) pending_[waiting_++] = filled(kInfinity);
    insert_pending();
  }

 private:
  // Distances wait until they make a batch. The limit that admits them is renewed every kScan points.
  static constexpr std::size_t kBatch = 4, kScan = 32;

  Packet worst() const { return load_packet(nearest_ + (count_ - 1) * kPacket); }

  [[gnu::always_inline]] Packet box_distance2(std::size_t node) const {
    const std::size_t dim = Dim ? Dim : tree_.points.dim;
    const double* box = tree_.boxes + 2 * dim * node;
    Packet total{};
    for (std::size_t j = 0; j < dim; ++j) {
      for (int v = 0; v < kParts; ++v) {
        const Vector x = load(packet_ + j * kPacket + v * kLanes);
        const Vector gap = x - min(max(x, broadcast(box[j])), broadcast(box[dim + j]));
        total.part[v] = j == 0 ? gap * gap : total.part[v] + gap * gap;
      }
    }
    return total;
  }

  void visit(std::size_t id) {
    const TreeNode& node = tree_.nodes[id];
    if (node.is_leaf()) return scan(node.begin, node.end);
    const Packet distances[2] = {box_distance2(node.left), box_distance2(node.right)}, limit = worst();
    // Only the queries that can still gain have a say in which child comes first.
    Vector lead{};
    for (int v = 0; v < kParts; ++v) {
      const Vector left = distances[0].part[v], right = distances[1].part[v];
      lead += keep(min(left, right) < limit.part[v], left - right);
    }
    const int first = sum(lead) > 0;
    if (any_below(distances[first], limit)) visit(first ? node.right : node.left);
    if (any_below(distances[1 - first], worst())) visit(first ? node.left : node.right);
  }

  void scan(std::size_t begin, std::size_t end) {
    const Columns points = tree_.points;
    const double* packet = packet_;
    while (begin < end) {
      const Packet limit = worst();
      std::size_t waiting = waiting_;
      const std::size_t stop = end - begin < kScan ? end : begin + kScan;
      for_each_distance<Dim>(points, begin, stop, packet, [&](std::size_t, const Packet& distance) {
        for (int v = 0; v < kParts; ++v) pending_[waiting].part[v] = distance.part[v];
        waiting += any_below(distance, limit);
      });
      begin = stop;
      waiting_ = waiting;
      insert_pending();
    }
  }

  // A batch passes through the sorted list at once, which saves loads and stores.
  void insert_pending() {
    double* nearest = nearest_;
    const std::size_t count = count_;
    for (; waiting_ >= kBatch; waiting_ -= kBatch) {
      Vector carried[kBatch][kParts];
      for (std::size_t b = 0; b < kBatch; ++b) {
        for (int v = 0; v < kParts; ++v) carried[b][v] = pending_[waiting_ - kBatch + b].part[v];
      }
      for (std::size_t i = 0; i < count; ++i) {
        for (int v = 0; v < kParts; ++v) {
          Vector held = load(nearest + i * kPacket + v * kLanes);
          for (auto& carry : carried) {
            const Vector larger = max(held, carry[v]);
            held = min(held, carry[v]);
            carry[v] = larger;
          }
          store(nearest + i * kPacket + v * kLanes, held);
        }
      }
    }
  }

  const TreeView& tree_;
  const double* packet_;
  std::size_t count_;
  double* nearest_;
  Packet pending_[kScan + kBatch];
  std::size_t waiting_ = 0;
};

Balls search_tree(const TreeView& tree, const double* packet, double weight, double* scratch) {
  const auto whole = static_cast<std::size_t>(weight);
  const std::size_t count = whole + (weight > whole);
  if (tree.points.dim == 2) {
    const TreeSearch<2> search(tree, packet, count, scratch);
  } else if (tree.points.dim == 3) {
    const TreeSearch<3> search(tree, packet, count, scratch);
  } else {
    const TreeSearch<0> search(tree, packet, count, scratch);
  }
  Balls balls;
  for (std::size_t lane = 0; lane < kPacket; lane += kLanes) {
    const Vector radius2 = load(scratch + (count - 1) * kPacket + lane);
    Vector moment = (weight - (count - 1)) * radius2;
    for (std::size_t i = 0; i + 1 < count; ++i) moment += load(scratch + i * kPacket + lane);
    store(balls.radius2 + lane, radius2);
    store(balls.moment + lane, moment);
  }
  return balls;
}

}  // namespace

template <Isa>
const NearestKernels& NearestKernels::built_for() {
  static constexpr NearestKernels kTable{simd::search_tree};
  return kTable;
}
template const NearestKernels& NearestKernels::built_for<kIsa>();

}  // namespace rkpd::simd
