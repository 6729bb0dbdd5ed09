#include "rkpd/confidence.hpp"

#include "arrays.hpp"
#include "gil.hpp"
#include "module.hpp"
#include "rkpd/bandwidth_selection.hpp"

namespace rkpd::python {
namespace {

ConfidenceBand restore_band(BandMethod method, double alpha, bool superlevel,
                            const std::vector<Array>& edges) {
  return {method, alpha, superlevel, as_pair_lists(edges)};
}

std::vector<Array> edges_of(const ConfidenceBand& band) {
  std::vector<Array> arrays;
  for (const ConfidenceBand::Edge& edge : band.edges())
    arrays.emplace_back(Shape{std::ssize(edge), 2}, reinterpret_cast<const double*>(edge.data()));
  return arrays;
}

Array thresholds(const ConfidenceBand& band, const Array& lows, std::size_t dim) {
  std::vector<double> highs;
  for (const double low : as_span(lows)) highs.push_back(band.threshold(low, dim));
  return to_array(std::move(highs));
}

BandOptions band_options(double alpha, std::optional<std::uint64_t> seed, BandMethod method,
                         std::optional<int> resamples, std::optional<Grid> grid,
                         std::optional<std::array<double, 2>> entropy) {
  BandOptions options{alpha, seed, method, resamples, std::move(grid)};
  if (entropy) options.entropy = {(*entropy)[0], (*entropy)[1]};
  return options;
}

std::tuple<double, Array, Array> select(const Density& density, std::vector<double> candidates, Dimension dim,
                                        const BandOptions& band, const Execution& execution) {
  const SelectionOptions options{std::move(candidates), dim, band};
  const BandwidthSelection found = without_gil([&] { return select_bandwidth(density, options, execution); });
  return {found.bandwidth, to_array(found.candidates), to_array(found.scores)};
}

}  // namespace

void bind_confidence(py::module_& module) {
  py::native_enum<BandMethod>(module, "BandMethod", "enum.Enum")
      .value("stabilized", BandMethod::stabilized)
      .value("sup", BandMethod::sup)
      .value("bottleneck", BandMethod::bottleneck)
      .value("theorem", BandMethod::theorem)
      .finalize();
  py::class_<BandOptions>(module, "BandOptions")
      .def(py::init(&band_options), "alpha"_a, "seed"_a, "method"_a, "resamples"_a, "grid"_a, "entropy"_a);
  py::class_<ConfidenceBand>(module, "ConfidenceBand")
      .def(py::init(&restore_band), "method"_a, "alpha"_a, "superlevel"_a, "edges"_a)
      .def_property_readonly("method", &ConfidenceBand::method)
      .def_property_readonly("alpha", &ConfidenceBand::alpha)
      .def_property_readonly("superlevel", &ConfidenceBand::superlevel)
      .def_property_readonly("edges", &edges_of)
      .def("thresholds", &thresholds, "lows"_a, "dim"_a);
  module.def("select_bandwidth", &select, "density"_a, "candidates"_a, "dim"_a, "band"_a, "execution"_a);
  module.def("significant", &significant, "diagram"_a, "band"_a);
  module.def(
      "confidence_band",
      [](const FilterFunction& function, const BandOptions& options, const Execution& execution) {
        return without_gil([&] { return function.confidence_band(options, execution); });
      },
      "function"_a, "options"_a, "execution"_a);
}

}  // namespace rkpd::python
