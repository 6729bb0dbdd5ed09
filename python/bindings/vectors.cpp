#include "rkpd/vectors.hpp"

#include "diagram_view.hpp"
#include "gil.hpp"
#include "module.hpp"

namespace rkpd::python {
namespace {

using Ends = std::pair<double, double>;

std::optional<Range> as_range(const std::optional<Ends>& ends) {
  return ends ? std::optional(Range{ends->first, ends->second}) : std::nullopt;
}

auto images(const std::vector<py::object>& diagrams, Dimension dim,
            std::pair<std::size_t, std::size_t> pixels, ImageWeight weight, std::optional<double> sigma,
            const std::optional<Ends>& birth_range, const std::optional<Ends>& persistence_range,
            const Execution& execution) {
  const DiagramViews views = as_views(diagrams);
  const ImageOptions options{pixels.first, pixels.second,         weight,
                             sigma,        as_range(birth_range), as_range(persistence_range)};
  Images result = without_gil([&] { return persistence_images(views, dim, options, execution); });
  return std::tuple(to_array(std::move(result.values)), result.sigma,
                    Ends(result.birth_range.lower, result.birth_range.upper),
                    Ends(result.persistence_range.lower, result.persistence_range.upper));
}

/// Landscapes, or Betti curves if there are no layers.
auto curves(const std::vector<py::object>& diagrams, Dimension dim, std::optional<std::size_t> layers,
            std::size_t resolution, const std::optional<Ends>& level_range, const Execution& execution) {
  const DiagramViews views = as_views(diagrams);
  const CurveOptions options{resolution, as_range(level_range)};
  Curves result = without_gil([&] {
    return layers ? landscapes(views, dim, *layers, options, execution)
                  : betti_curves(views, dim, options, execution);
  });
  return std::tuple(to_array(std::move(result.values)), to_array(std::move(result.levels)));
}

}  // namespace

void bind_vectors(py::module_& module) {
  py::native_enum<ImageWeight>(module, "ImageWeight", "enum.Enum")
      .value("persistence", ImageWeight::persistence)
      .value("uniform", ImageWeight::uniform)
      .finalize();
  module.def("persistence_images", &images, "diagrams"_a, "dim"_a, "pixels"_a, "weight"_a, "sigma"_a,
             "birth_range"_a, "persistence_range"_a, "execution"_a);
  module.def("curves", &curves, "diagrams"_a, "dim"_a, "layers"_a, "resolution"_a, "level_range"_a,
             "execution"_a);
}

}  // namespace rkpd::python
