#include "spatial/kd_tree.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>
#include <vector>

#include "simd/tree.hpp"
#include "support/parallel.hpp"

namespace rkpd {
namespace {

// Halving a box is several times cheaper than finding a median, and it cuts outliers off at once. But on a
// geometric sequence it peels one point at a time, so this many lopsided cuts in a row bring a median cut.
constexpr int kMaxLopsidedCuts = 16;
constexpr std::size_t kLopsidedRatio = 8;
// A subtree of this many coordinates stays in the cache, and is one thread's task.
constexpr std::size_t kSubtreeValues = std::size_t{1} << 15;

}  // namespace

class KdTree::Builder {
 public:
  Builder(KdTree& tree, std::size_t leaf_size, double resolution)
      : tree_(tree), dim_(tree.dim_), leaf_size_(leaf_size), resolution_(resolution) {}

  void build() {
    Part top = start(0, tree_.size(), 0);
    const std::vector<NodeId> roots = grow_top(top);
    std::vector<Part> subtrees(roots.size());
    parallel_tasks(roots.size(), [&](std::size_t i) {
      const Node& root = top.nodes[roots[i]];
      subtrees[i] = start(root.begin, root.end, top.lopsided[roots[i]]);
      grow(subtrees[i], kRoot);
    });
    assemble(top, roots, subtrees);
    list_leaves(kRoot);
  }

 private:
  // Nodes that are numbered from their own root.
  struct Part {
    Buffer<Node> nodes;
    Buffer<double> boxes;
    Buffer<int> lopsided;
  };

  double* axis(std::size_t j) const { return &tree_.coordinates_[j * tree_.stride()]; }
  double* box(Part& part, NodeId id) const { return &part.boxes[2 * dim_ * id]; }

  NodeId add_nodes(Part& part, std::size_t count) const {
    const std::size_t first = part.nodes.size();
    part.nodes.resize(first + count);
    part.boxes.resize(2 * dim_ * (first + count));
    part.lopsided.resize(first + count);
    return first;
  }

  void set_leaf(Part& part, NodeId id, Row begin, Row end, int lopsided) const {
    part.nodes[id] = {begin, end, 0, 0};
    part.lopsided[id] = lopsided;
    kernels_.bound(axis(0) + begin, tree_.stride(), dim_, end - begin, box(part, id));
  }

  Part start(Row begin, Row end, int lopsided) const {
    Part part;
    set_leaf(part, add_nodes(part, 1), begin, end, lopsided);
    return part;
  }

  std::size_t longest_axis(const double* corners) const {
    const auto side = [&](std::size_t j) { return corners[dim_ + j] - corners[j]; };
    std::size_t longest = 0;
    for (std::size_t j = 1; j < dim_; ++j) longest = side(j) > side(longest) ? j : longest;
    return longest;
  }

  bool needs_split(Part& part, NodeId id) const {
    if (part.nodes[id].size() <= leaf_size_) return false;
    const double* corners = box(part, id);
    const std::size_t j = longest_axis(corners);
    return corners[dim_ + j] - corners[j] >= resolution_;
  }

  // Splits the large nodes, a level at a time. Returns those that are left to split.
  std::vector<NodeId> grow_top(Part& top) const {
    std::vector<NodeId> roots, large;
    for (NodeId first = kRoot; first < top.nodes.size();) {
      large.clear();
      for (; first < top.nodes.size(); ++first) {
        if (!needs_split(top, first)) continue;
        (top.nodes[first].size() * dim_ > kSubtreeValues ? large : roots).push_back(first);
      }
      add_nodes(top, 2 * large.size());
      parallel_tasks(large.size(), [&](std::size_t i) { split(top, large[i], first + 2 * i); });
    }
    return roots;
  }

  void grow(Part& part, NodeId id) const {
    if (!needs_split(part, id)) return;
    const NodeId left = add_nodes(part, 2);
    split(part, id, left);
    grow(part, left);
    grow(part, left + 1);
  }

  void split(Part& part, NodeId id, NodeId left) const {
    Node& node = part.nodes[id];
    const double* corners = box(part, id);
    const std::size_t j = longest_axis(corners);
    const double low = corners[j], high = corners[dim_ + j], centre = low / 2 + high / 2;
    Row middle = node.begin + node.size() / 2;
    if (low < high && part.lopsided[id] < kMaxLopsidedCuts) {
      middle = cut_at_value(node, j, centre > low ? centre : high);
    } else if (low < high) {
      cut_at_position(node, j, middle);
    }
    const bool even = kLopsidedRatio * std::min(middle - node.begin, node.end - middle) >= node.size();
    const int lopsided = even ? 0 : part.lopsided[id] + 1;
    node.left = left;
    node.right = left + 1;
    set_leaf(part, node.left, node.begin, middle, lopsided);
    set_leaf(part, node.right, middle, node.end, lopsided);
  }

  // Misplaced points are listed in blocks and then swapped, since a branch for each would be a coin toss.
  Row cut_at_value(const Node& node, std::size_t j, double value) const {
    constexpr std::size_t kBlock = 256;
    const double* key = axis(j);
    const Row middle = node.begin + kernels_.count_below(key + node.begin, node.size(), value);
    std::array<Row, kBlock> too_high, too_low;
    for (std::size_t left = node.begin, right = middle; left < middle;) {
      std::size_t count = 0;
      for (const std::size_t stop = std::min<std::size_t>(middle, left + kBlock); left < stop; ++left) {
        too_high[count] = left;
        count += key[left] >= value;
      }
      for (std::size_t found = 0; found < count; ++right) {
        too_low[found] = right;
        found += key[right] < value;
      }
      const auto swap_block = [&](auto* values) {
        for (std::size_t i = 0; i < count; ++i) std::swap(values[too_high[i]], values[too_low[i]]);
      };
      for (std::size_t other = 0; other < dim_; ++other) swap_block(axis(other));
      swap_block(tree_.rows_.data());
    }
    return middle;
  }

  // The other axes break ties, so that the halves do not depend on the order of the rows.
  void cut_at_position(const Node& node, std::size_t j, Row middle) const {
    Buffer<std::pair<double, Row>> order(node.size());
    for (Row i = node.begin; i < node.end; ++i) order[i - node.begin] = {axis(j)[i], i};
    std::size_t comparisons = 0;
    std::nth_element(order.begin(), order.begin() + (middle - node.begin), order.end(), [&](auto a, auto b) {
      if (++comparisons % kCheapGrain == 0) checkpoint();
      for (std::size_t next = 0; a.first == b.first && next < dim_; ++next) {
        a.first = axis(next)[a.second];
        b.first = axis(next)[b.second];
      }
      return a.first < b.first;
    });
    const auto permute = [&](auto* values) {
      checkpoint();
      for (auto& [value, position] : order) value = values[position];
      for (Row i = node.begin; i < node.end; ++i) values[i] = order[i - node.begin].first;
    };
    for (std::size_t other = 0; other < dim_; ++other) permute(axis(other));
    permute(tree_.rows_.data());
  }

  // Appends each subtree to the top, which already holds its root.
  void assemble(Part& top, const std::vector<NodeId>& roots, std::vector<Part>& subtrees) const {
    std::vector<std::size_t> shifts{top.nodes.size() - 1};
    for (const Part& part : subtrees) shifts.push_back(shifts.back() + part.nodes.size() - 1);
    tree_.nodes_ = std::move(top.nodes);
    tree_.boxes_ = std::move(top.boxes);
    tree_.nodes_.resize(shifts.back() + 1);
    tree_.boxes_.resize(2 * dim_ * tree_.nodes_.size());
    parallel_tasks(roots.size(), [&](std::size_t i) {
      const Part part = std::move(subtrees[i]);
      for (NodeId id = kRoot; id < part.nodes.size(); ++id) {
        Node& node = tree_.nodes_[id == kRoot ? roots[i] : id + shifts[i]] = part.nodes[id];
        if (node.is_leaf()) continue;
        node.left += shifts[i];
        node.right += shifts[i];
      }
      std::copy(part.boxes.begin() + 2 * dim_, part.boxes.end(), &tree_.boxes_[2 * dim_ * (shifts[i] + 1)]);
    });
  }

  void list_leaves(NodeId id) const {
    const Node& node = tree_.node(id);
    if (node.is_leaf()) return tree_.leaves_.push_back(id);
    list_leaves(node.left);
    list_leaves(node.right);
  }

  KdTree& tree_;
  std::size_t dim_;
  std::size_t leaf_size_;
  double resolution_;
  const simd::TreeKernels& kernels_ = simd::kernels<simd::TreeKernels>();
};

KdTree::KdTree(Points points, std::size_t leaf_size, double resolution) : dim_(points.dim) {
  require_memory((8.0 * dim_ + sizeof(Row)) * (points.size() + kPadding), "the tree over the points",
                 "take a sample");
  rows_.resize(points.size());
  coordinates_.resize(dim_ * stride());
  parallel_for(size(), kCheapGrain / dim_ + 1, [&](std::size_t begin, std::size_t end) {
    std::iota(rows_.begin() + begin, rows_.begin() + end, begin);
    for (std::size_t j = 0; j < dim_; ++j) {
      double* values = &coordinates_[j * stride()];
      for (std::size_t row = begin; row < end; ++row) values[row] = points[row][j];
    }
  });
  for (std::size_t j = 0; j < dim_; ++j) std::fill_n(&coordinates_[j * stride() + size()], kPadding, 0.0);
  Builder(*this, leaf_size, resolution).build();
}

}  // namespace rkpd
