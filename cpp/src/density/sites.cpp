#include "density/sites.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>

#include "support/parallel.hpp"

namespace rkpd {
namespace {

constexpr std::size_t kLeafSize = 32;
constexpr int kMaxExponent = 1000;
// A group is left out if it has at most this share of the sites, and lies this many cloud widths away.
constexpr double kStrayShare = 0.2;
constexpr double kStrayDistance = 10;
// Masses are capped at this quantile, or one row repeated very often would stand for the whole cloud.
constexpr double kCapQuantile = 0.99;
// Irrational, so that no sample falls on the border between two sites.
constexpr double kSampleOffset = 0.4142135623730951;

double square(double x) { return x * x; }

}  // namespace

Sites::Sites(Points points, std::span<const double> sample_weight) {
  build(points);
  const auto repeat = [&](Row a, Row b) { return same_position(a, b); };
  if (!sample_weight.empty() || std::adjacent_find(walk_.begin(), walk_.end(), repeat) != walk_.end()) {
    merge_rows(points, sample_weight);
  }
  find_core();
  if (!weights_.empty()) scale_masses();
}

void Sites::build(Points points) {
  const KdTree& tree = tree_.emplace(points, kLeafSize);
  const auto before = [&](Row a, Row b) {
    std::size_t j = 0;
    while (j + 1 < tree.dim() && tree.axis(j)[a] == tree.axis(j)[b]) ++j;
    return tree.axis(j)[a] < tree.axis(j)[b];
  };
  walk_.resize(tree.size());
  parallel_for(tree.leaves().size(), kCheapGrain / kLeafSize / 8, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      const KdTree::Node& leaf = tree.node(tree.leaves()[i]);
      std::iota(walk_.begin() + leaf.begin, walk_.begin() + leaf.end, leaf.begin);
      std::sort(walk_.begin() + leaf.begin, walk_.begin() + leaf.end, before);
    }
  });
}

bool Sites::same_position(Row a, Row b) const {
  for (std::size_t j = 0; j < dim(); ++j) {
    if (tree_->axis(j)[a] != tree_->axis(j)[b]) return false;
  }
  return true;
}

void Sites::merge_rows(Points points, std::span<const double> sample_weight) {
  for (std::size_t i = 0, last = 0; i < walk_.size(); ++i) {
    if (i % kCheapGrain == 0) checkpoint();
    const Row row = tree_->rows()[walk_[i]];
    const double weight = sample_weight.empty() ? 1 : sample_weight[row];
    if (weight == 0) continue;
    if (rows_.empty() || !same_position(walk_[last], walk_[i])) {
      rows_.push_back(row);
      weights_.push_back(0);
    }
    weights_.back() += weight;
    last = i;
  }
  tree_.reset();
  Buffer<double> coordinates(rows_.size() * points.dim);
  parallel_for(rows_.size(), kCheapGrain, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      std::copy_n(points[rows_[i]], points.dim, &coordinates[i * points.dim]);
    }
  });
  build({coordinates, points.dim});
}

// The tree halves boxes, so its first cuts are those that take off distant groups.
void Sites::find_core() {
  const auto width = [&](KdTree::NodeId id) {
    double longest = 0;
    for (std::size_t j = 0; j < dim(); ++j)
      longest = std::max(longest, tree_->high(id)[j] - tree_->low(id)[j]);
    return longest;
  };
  const double fewest = (1 - kStrayShare) * tree_->size();
  for (KdTree::NodeId id = KdTree::kRoot; !tree_->node(id).is_leaf();) {
    const KdTree::Node& node = tree_->node(id);
    const auto larger = tree_->node(node.left).size() > node.size() / 2 ? node.left : node.right;
    if (tree_->node(larger).size() < fewest) break;
    if (width(id) > kStrayDistance * width(larger)) core_ = larger;
    id = larger;
  }
  if (size() > 1) zoom_ = std::ldexp(1.0, -std::clamp(std::ilogb(width(core_)), -kMaxExponent, kMaxExponent));
}

void Sites::scale_masses() {
  mass_before_.resize(size() + 1);
  const auto weights = std::span(mass_before_).subspan(1);
  const auto fill = [&](double cap) {
    for (std::size_t i = 0; i < size(); ++i) weights[i] = std::min(weight(walk_[core().begin + i]), cap);
    checkpoint();
  };
  fill(std::numeric_limits<double>::infinity());
  const auto cap = weights.begin() + static_cast<std::size_t>(kCapQuantile * (size() - 1));
  std::nth_element(weights.begin(), cap, weights.end());
  weight_cap_ = *cap;
  fill(weight_cap_);
  unit_weight_ = std::accumulate(weights.begin(), weights.end(), 0.0) / size();
  mass_before_[0] = 0;
  for (std::size_t i = 0; i < size(); ++i) weights[i] = mass_before_[i] + weights[i] / unit_weight_;
}

Row Sites::at(double share) const {
  auto step = static_cast<std::size_t>(share * size());
  if (!mass_before_.empty()) {
    const auto after = mass_before_.begin() + 1;
    step = std::upper_bound(after, mass_before_.end(), share * size()) - after;
  }
  return walk_[core().begin + std::min(step, size() - 1)];
}

std::vector<Row> Sites::sample(std::size_t count) const {
  std::vector<Row> sites(std::min(count, size()));
  for (std::size_t i = 0; i < sites.size(); ++i) sites[i] = at((i + kSampleOffset) / sites.size());
  return sites;
}

std::vector<double> Sites::position(Row site) const {
  std::vector<double> position(dim());
  for (std::size_t j = 0; j < dim(); ++j) position[j] = tree_->axis(j)[site] * zoom_;
  return position;
}

template <class Visit>
void Sites::scan(const KdTree::Node& leaf, const double* centre, const Visit& visit) const {
  std::array<double, kLeafSize> squares{};
  for (std::size_t j = 0; j < dim(); ++j) {
    const double* values = tree_->axis(j) + leaf.begin;
    for (std::size_t i = 0; i < leaf.size(); ++i) squares[i] += square(values[i] * zoom_ - centre[j]);
  }
  for (Row i = 0; i < leaf.size(); ++i) visit(leaf.begin + i, squares[i]);
}

Sites::Range Sites::squared_range(KdTree::NodeId id, const double* centre) const {
  Range range{0, 0};
  for (std::size_t j = 0; j < dim(); ++j) {
    const double below = tree_->low(id)[j] * zoom_ - centre[j],
                 above = centre[j] - tree_->high(id)[j] * zoom_;
    range.nearest += square(std::max(std::max(below, above), 0.0));
    range.farthest += square(std::min(below, above));
  }
  return range;
}

double Sites::mass_within(const double* centre, double radius) const {
  return mass_within(core_, centre, square(radius));
}

double Sites::mass_within(KdTree::NodeId id, const double* centre, double squared_radius) const {
  const KdTree::Node& node = tree_->node(id);
  const Range range = squared_range(id, centre);
  if (range.nearest > squared_radius) return 0;
  if (range.farthest <= squared_radius) {
    if (mass_before_.empty()) return node.size();
    return mass_before_[node.end - core().begin] - mass_before_[node.begin - core().begin];
  }
  if (!node.is_leaf()) {
    return mass_within(node.left, centre, squared_radius) + mass_within(node.right, centre, squared_radius);
  }
  double total = 0;
  scan(node, centre, [&](Row site, double squared) { total += (squared <= squared_radius) * mass(site); });
  return total;
}

// Candidates pile up and are thinned in batches, which beats a heap when thousands are wanted.
struct Sites::Search {
  const double* centre;
  double wanted;
  bool by_count;
  std::vector<WeightedValue> found{};
  double held = 0;
  double bound = std::numeric_limits<double>::infinity();

  void thin() {
    found.resize(select_by_weight(found, wanted));
    held = total_weight(found);
    bound = found.back().value;
  }
};

std::vector<WeightedValue> Sites::nearest(const double* centre, double mass, bool by_count) const {
  Search search{centre, mass, by_count};
  search.found.reserve(4 * kLeafSize);
  descend(core_, search);
  search.thin();
  return std::move(search.found);
}

void Sites::descend(KdTree::NodeId id, Search& search) const {
  const KdTree::Node& node = tree_->node(id);
  if (node.is_leaf()) {
    scan(node, search.centre, [&](Row site, double squared) {
      if (squared > search.bound) return;
      search.found.push_back({squared, search.by_count ? 1 : mass(site)});
      search.held += search.found.back().weight;
    });
    if (search.held > (std::isinf(search.bound) ? 1 : 2) * search.wanted) search.thin();
    return;
  }
  const double left = squared_range(node.left, search.centre).nearest;
  const double right = squared_range(node.right, search.centre).nearest;
  if (std::min(left, right) <= search.bound) descend(left <= right ? node.left : node.right, search);
  if (std::max(left, right) <= search.bound) descend(left <= right ? node.right : node.left, search);
}

}  // namespace rkpd
