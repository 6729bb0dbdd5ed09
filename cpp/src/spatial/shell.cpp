#include "spatial/shell.hpp"

#include <algorithm>

namespace rkpd {

Shell::Shell(const WeightedTree& cloud, BallRule rule)
    : cloud_(cloud), rule_(rule), dim_(cloud.tree().dim()), origin_(dim_), offset_(dim_) {}

void Shell::gather(const Rim& rim, const double* box, double reach2) {
  core_ = {};
  std::ranges::fill(offset_, 0.0);
  for (const KdTree::NodeId id : rim.inside()) add_to_core(id);

  columns_.reserve(dim_ + 1, rim.points());
  double* weights = columns_[dim_];
  rim.copy_weights(weights);
  std::size_t read = 0, kept = 0;
  for (const Rim::Node& node : rim.crossed()) {
    const simd::Run run = rim.run_of(node);
    for (Row i = run.begin; i < run.end; ++i) {
      double distance2 = 0;
      for (std::size_t j = 0; j < dim_; ++j) {
        const double x = columns_[j][kept] = cloud_.tree().axis(j)[i];
        const double gap = x - std::min(std::max(x, box[j]), box[dim_ + j]);
        distance2 += gap * gap;
      }
      const double weight = weights[kept] = weights[read++];
      kept += (distance2 <= reach2) & (weight > 0);
    }
  }
  size_ = kept;
}

void Shell::divide(const Shell& parent, const double* box, Scratch& scratch) {
  columns_.reserve(dim_ + 1, parent.size());
  scratch.reserve(4, std::max(parent.size(), 3 * dim_));
  simd::Division division{columns_[0], columns_.stride(), scratch[0]};
  kernels_.divide(parent.points(), box, parent.quota().enough, scratch[1], division);
  size_ = division.doubtful_count;
  core_ = parent.core_;
  origin_ = parent.origin_;
  offset_ = parent.offset_;
  add_to_core(parent.points(), {division.insiders, division.insider_count});
}

double Shell::value(simd::BallSums sums, const double* query, std::size_t step) const {
  if (rule_.needs_moment() && core_.weight > 0) {
    sums.moment +=
        core_.about(dim_, [&](std::size_t j) { return origin_[j] - query[j * step] + offset_[j]; });
  }
  return rule_.value(sums);
}

void Shell::add_to_core(KdTree::NodeId id) {
  if (!rule_.needs_moment()) {
    core_.weight += cloud_.weight_in(id);
    return;
  }
  if (core_.weight == 0) std::copy_n(cloud_.tree().low(id), dim_, origin_.begin());
  core_.pool(offset_, cloud_.moments(id), [&](std::size_t j) { return cloud_.mean(id, j, origin_[j]); });
}

void Shell::add_to_core(const simd::Columns& points, std::span<const double> positions) {
  Moments core = core_;
  for (const double position : positions) {
    const auto i = static_cast<Row>(position);
    const auto coordinate = [&](std::size_t j) { return points.axes[j * points.stride + i]; };
    if (!rule_.needs_moment()) {
      core.weight += points.weights[i];
      continue;
    }
    for (std::size_t j = 0; core.weight == 0 && j < dim_; ++j) origin_[j] = coordinate(j);
    core.pool(offset_, {points.weights[i]}, [&](std::size_t j) { return coordinate(j) - origin_[j]; });
  }
  core_ = core;
}

}  // namespace rkpd
