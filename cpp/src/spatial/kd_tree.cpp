#include "spatial/kd_tree.hpp"

#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

#include "spatial/point_columns.hpp"
#include "support/parallel.hpp"

namespace rkpd {
namespace {

// Halving a box is several times cheaper than finding a median, and it cuts outliers off at once. But on a
// geometric sequence it peels one point at a time, so this many lopsided cuts in a row bring a median cut.
constexpr int kMaxLopsidedCuts = 16;
constexpr std::size_t kLopsidedRatio = 8;
// Nodes above this share of the points are cut by all threads together. Each of the others is one task.
constexpr std::size_t kSubtrees = 12;
// A smaller subtree is not worth a thread's while.
constexpr std::size_t kFewestSubtreeValues = std::size_t{1} << 14;

}  // namespace

class KdTree::Builder {
 public:
  Builder(KdTree& tree, const PointColumns& points, std::size_t leaf_size, double resolution)
      : tree_(tree), points_(points), dim_(tree.dim_), leaf_size_(leaf_size), resolution_(resolution) {}

  void build(const std::vector<double>& corners) {
    Part top = start({0, static_cast<Row>(tree_.size()), 0, 0}, corners.data(), 0);
    std::vector<NodeId> roots;
    grow_top(top, kRoot, roots);
    // The largest go first, so that the threads finish together.
    std::ranges::stable_sort(roots, std::greater<>(), [&](NodeId id) { return top.nodes[id].size(); });
    std::vector<Part> subtrees(roots.size());
    parallel_tasks(roots.size(), [&](std::size_t i) {
      Part part = start(top.nodes[roots[i]], box(top, roots[i]), top.lopsided[roots[i]]);
      grow(part, kRoot);
      subtrees[i] = std::move(part);
    });
    assemble(top, roots, subtrees);
    list_leaves(kRoot);
  }

 private:
  using Run = simd::Run;

  // Nodes that are numbered from their own root.
  struct Part {
    Buffer<Node> nodes;
    Buffer<double> boxes;
    Buffer<int> lopsided;  // How many cuts in a row were, on the way to each node.
  };

  double* box(Part& part, NodeId id) const { return &part.boxes[2 * dim_ * id]; }

  Part start(const Node& root, const double* corners, int lopsided) const {
    return {{root}, {corners, corners + 2 * dim_}, {lopsided}};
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

  // Splits the large nodes, and lists those that are left to split.
  void grow_top(Part& top, NodeId id, std::vector<NodeId>& roots) const {
    if (!needs_split(top, id)) return;
    const std::size_t largest = std::max(tree_.size() / kSubtrees, kFewestSubtreeValues / dim_);
    if (top.nodes[id].size() <= largest) return roots.push_back(id);
    const NodeId left = split(top, id, &PointColumns::cut_at_value_in_parallel);
    grow_top(top, left, roots);
    grow_top(top, left + 1, roots);
  }

  void grow(Part& part, NodeId id) const {
    if (!needs_split(part, id)) return;
    if (part.nodes[id].size() * dim_ > kCheapGrain) checkpoint();
    const NodeId left = split(part, id, &PointColumns::cut_at_value);
    grow(part, left);
    grow(part, left + 1);
  }

  // Adds the node's two children, and returns the first.
  NodeId split(Part& part, NodeId id, decltype(&PointColumns::cut_at_value) cut_at_value) const {
    const NodeId left = part.nodes.size();
    part.boxes.resize(2 * dim_ * (left + 2));
    const Run run{part.nodes[id].begin, part.nodes[id].end};
    const double* corners = box(part, id);
    const std::size_t j = longest_axis(corners);
    const double low = corners[j], high = corners[dim_ + j], centre = low / 2 + high / 2;
    Row middle = run.middle();
    if (low == high) {
      for (const NodeId child : {left, left + 1}) std::copy_n(corners, 2 * dim_, box(part, child));
    } else if (part.lopsided[id] < kMaxLopsidedCuts) {
      middle = (points_.*cut_at_value)(run, j, centre > low ? centre : high, box(part, left));
    } else {
      points_.cut_at_median(run, j, box(part, left));
    }
    const bool even = kLopsidedRatio * std::min(middle - run.begin, run.end - middle) >= run.size();
    const int lopsided = even ? 0 : part.lopsided[id] + 1;
    part.nodes[id] = {run.begin, run.end, left, left + 1};
    for (const Run half : {Run{run.begin, middle}, Run{middle, run.end}}) {
      part.nodes.push_back({half.begin, half.end, 0, 0});
      part.lopsided.push_back(lopsided);
    }
    return left;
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
  PointColumns points_;
  std::size_t dim_;
  std::size_t leaf_size_;
  double resolution_;
};

KdTree::KdTree(Points points, std::size_t leaf_size, double resolution) : dim_(points.dim) {
  require_memory((8.0 * dim_ + sizeof(Row)) * (points.size() + kPadding), "the tree over the points",
                 "take a sample");
  rows_.resize(points.size());
  coordinates_.resize(dim_ * stride());
  for (std::size_t j = 0; j < dim_; ++j) std::fill_n(&coordinates_[j * stride() + size()], kPadding, 0.0);
  const PointColumns columns(coordinates_.data(), stride(), dim_, rows_.data());
  Builder(*this, columns, leaf_size, resolution).build(columns.load(points));
}

}  // namespace rkpd
