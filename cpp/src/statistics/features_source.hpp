#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "density/filter.hpp"
#include "topology/placement.hpp"
#include "topology/source.hpp"

namespace rkpd {

/// The source of a filter function's diagram, which also knows the points.
class FilterSource : public topology::LatticeSource {
 public:
  FilterSource(std::shared_ptr<const Filter> filter, std::optional<Grid> grid, const Field& field,
               topology::Persistence& persistence);
  ~FilterSource() override;

  std::size_t dim() const override { return lattice().dim(); }
  void place(topology::Cell node, double* location) const override { placement_.place(node, location); }
  std::vector<double> locations(std::size_t k, std::span<const Origin> origins, End end) const override;

  /// For each row, the place in `components` of the one that it belongs to, or -1.
  std::vector<std::int64_t> labels(std::span<const Origin> components) const;
  /// The rows with one of those labels.
  std::vector<std::int64_t> cluster_rows(std::span<const Origin> components, std::size_t label) const;
  /// The rows that form a bar.
  std::vector<std::int64_t> rows(std::size_t k, Origin origin) const;

 private:
  struct Membership;

  Field field() const override { return filter_->field(grid_); }
  Membership& membership() const;

  std::shared_ptr<const Filter> filter_;
  std::optional<Grid> grid_;
  topology::Placement placement_;
  mutable std::unique_ptr<Membership> membership_;
  mutable std::map<std::pair<std::size_t, topology::Id>, Location> interior_points_;
};

}  // namespace rkpd
