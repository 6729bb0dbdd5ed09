#include "rkpd/features.hpp"

#include "arrays.hpp"
#include "gil.hpp"
#include "module.hpp"
#include "statistics/features/saved_locations.hpp"

namespace rkpd::python {
namespace {

using Integers = ArrayOf<std::int64_t>;

Array to_rows(Locations locations) {
  const auto dim = static_cast<py::ssize_t>(locations.dim), size = std::ssize(locations.coordinates);
  return to_array(std::move(locations.coordinates), {size / dim, dim});
}

template <auto locate>
Array locations_of(const Diagram& diagram, std::size_t dim, const Execution& execution) {
  return to_rows(without_gil([&] { return locate(diagram, dim, execution); }));
}

std::pair<Array, Integers> cycle_of(const Diagram& diagram, std::size_t dim, std::size_t index,
                                    const Execution& execution) {
  Cycle found = without_gil([&] { return cycle(diagram, dim, index, execution); });
  return {to_rows(std::move(found.vertices)), to_array(std::move(found.faces), {-1, 1 << dim})};
}

Integers members_of(const Diagram& diagram, std::size_t dim, std::size_t index, const Execution& execution) {
  return to_array(without_gil([&] { return members(diagram, dim, index, execution); }));
}

Integers labels_of(const Diagram& diagram, std::optional<int> n_clusters, const Execution& execution) {
  return to_array(without_gil([&] { return labels(diagram, n_clusters, execution); }));
}

Diagram restore_locations(const Diagram& diagram, const std::vector<std::pair<Array, Array>>& locations) {
  SavedLocations saved;
  for (const auto& [births, deaths] : locations) {
    saved.dim = births.shape(1);
    saved.births.push_back(as_vector(as_span(births)));
    saved.deaths.push_back(as_vector(as_span(deaths)));
  }
  return with_locations(diagram, std::move(saved));
}

}  // namespace

void bind_features(py::module_& module) {
  module.def("has_locations", &has_locations, "diagram"_a);
  module.def("birth_locations", &locations_of<birth_locations>, "diagram"_a, "dim"_a, "execution"_a);
  module.def("death_locations", &locations_of<death_locations>, "diagram"_a, "dim"_a, "execution"_a);
  module.def("cycle", &cycle_of, "diagram"_a, "dim"_a, "index"_a, "execution"_a);
  module.def("members", &members_of, "diagram"_a, "dim"_a, "index"_a, "execution"_a);
  module.def("labels", &labels_of, "diagram"_a, "n_clusters"_a, "execution"_a);
  module.def("with_locations", &restore_locations, "diagram"_a, "locations"_a);
}

}  // namespace rkpd::python
