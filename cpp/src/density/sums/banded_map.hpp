#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "density/sums/node_array.hpp"

namespace rkpd {

/// A banded linear map along one axis. Output node i is the sum over `length` input nodes, from the one that
/// row(i, coefficients) returns. That start never falls as i rises.
struct BandedMap {
  std::int64_t first;
  std::int64_t count;
  int length;
  std::function<std::int64_t(std::int64_t, double*)> row;
};

/// Sets `output` to the image of `input`, taking the nodes that it lacks as zero.
void apply_band(const BandedMap& band, std::size_t axis, const NodeArray& input, NodeArray& output);

}  // namespace rkpd
