#include "statistics/features/saved_locations.hpp"

#include <algorithm>
#include <cmath>

#include "rkpd/points.hpp"
#include "support/checks.hpp"
#include "topology/source.hpp"

namespace rkpd {
namespace {

// An origin is a row of the saved locations.
class SavedSource : public DiagramSource {
 public:
  explicit SavedSource(SavedLocations saved) : saved_(std::move(saved)) {}

  std::size_t dim() const override { return saved_.dim; }

  std::vector<double> locations(std::size_t k, std::span<const Origin> origins, End end) const override {
    const Points saved{(end == End::birth ? saved_.births : saved_.deaths)[k], dim()};
    std::vector<double> rows;
    for (const Origin origin : origins) rows.insert(rows.end(), saved[origin.birth], saved[origin.birth + 1]);
    return rows;
  }

 private:
  SavedLocations saved_;
};

}  // namespace

Diagram with_locations(const Diagram& diagram, SavedLocations saved) {
  require(saved.births.size() == diagram.dims() && saved.deaths.size() == diagram.dims(),
          "the locations have ", saved.births.size(), " and ", saved.deaths.size(),
          " dimensions; the diagram has ", diagram.dims());
  std::vector<Bars> bars(diagram.dims());
  for (std::size_t dim = 0; dim < diagram.dims(); ++dim) {
    for (const std::vector<double>* rows : {&saved.births[dim], &saved.deaths[dim]}) {
      require(saved.dim > 0 && rows->size() % saved.dim == 0 &&
                  rows->size() / saved.dim == diagram[dim].size() &&
                  std::all_of(rows->begin(), rows->end(), [](double x) { return std::isfinite(x); }),
              "the locations of dimension ", dim, " must be ", diagram[dim].size(), " finite rows of ",
              saved.dim);
    }
    bars[dim].pairs.assign(diagram[dim].begin(), diagram[dim].end());
    for (topology::Id row = 0; row < diagram[dim].size(); ++row) bars[dim].origins.push_back({row, row});
  }
  return make_diagram(
      {std::move(bars), diagram.superlevel(), std::make_shared<SavedSource>(std::move(saved))});
}

}  // namespace rkpd
