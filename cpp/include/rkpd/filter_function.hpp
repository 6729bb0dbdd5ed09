#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "rkpd/confidence.hpp"
#include "rkpd/diagram.hpp"
#include "rkpd/execution.hpp"
#include "rkpd/grid.hpp"
#include "rkpd/points.hpp"

namespace rkpd {

class Filter;

struct DiagramOptions {
  std::optional<Grid> grid{};    ///< Automatic if absent.
  std::optional<int> max_dim{};  ///< Every dimension if absent.
};

/// A function fitted to a cloud, whose level sets give a diagram. It is immutable and cheap to copy.
class FilterFunction {
 public:
  explicit FilterFunction(std::shared_ptr<const Filter> filter) : filter_(std::move(filter)) {}

  std::vector<double> operator()(Points query, const Execution& execution = {}) const;
  std::vector<double> on_grid(const Grid& grid, const Execution& execution = {}) const;
  Diagram diagram(const DiagramOptions& options = {}, const Execution& execution = {}) const;
  /// How far sampling noise alone can lift a bar off the diagonal. Pass it to `significant`.
  ConfidenceBand confidence_band(const BandOptions& options = {}, const Execution& execution = {}) const;

  Points points() const;
  /// One for each point, in input order. They sum to 1, and a rejected point has 0.
  std::span<const double> weights() const;

  /// The implementation, whose type is private to the library.
  const std::shared_ptr<const Filter>& filter() const { return filter_; }

 private:
  std::shared_ptr<const Filter> filter_;
};

}  // namespace rkpd
