#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "density/filter.hpp"
#include "statistics/features/membership.hpp"
#include "topology/placement.hpp"
#include "topology/source.hpp"

namespace rkpd {

/// The source of a filter function's diagram, which also knows the points.
class FilterSource : public topology::LatticeSource {
 public:
  FilterSource(std::shared_ptr<const Filter> filter, std::optional<Grid> grid, const Field& field,
               topology::Persistence& persistence);

  std::size_t dim() const override { return lattice().dim(); }
  void place(topology::Cell node, double* location) const override { placement_.place(node, location); }
  std::vector<double> locations(std::size_t k, std::span<const Origin> origins, End end) const override;

  const Membership& membership() const;
  /// The rows that form a bar.
  std::vector<std::int64_t> rows(std::size_t k, Origin origin) const;

 private:
  Field field() const override { return filter_->field(grid_); }
  Membership& lazy_membership() const;

  std::shared_ptr<const Filter> filter_;
  std::optional<Grid> grid_;
  topology::Placement placement_;
  mutable std::optional<Membership> membership_;
  mutable std::map<std::pair<std::size_t, topology::Id>, Location> interior_points_;
};

}  // namespace rkpd
