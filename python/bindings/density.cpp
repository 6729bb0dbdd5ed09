#include "rkpd/density.hpp"

#include "arrays.hpp"
#include "density/weight_function.hpp"
#include "gil.hpp"
#include "module.hpp"

namespace rkpd::python {
namespace {

// A loss crosses as its name and its numbers.
using LossSpec = std::pair<std::string, std::vector<double>>;

Loss to_loss(const LossSpec& spec) {
  const auto& [name, p] = spec;
  if (name == "hampel") return Hampel{};
  if (name == "knots") return Hampel{.knots = {{p.at(0), p.at(1), p.at(2)}}};
  if (name == "ramp") {
    Hampel loss{.ramp = {{p.at(0), p.at(1), p.at(2)}}};
    if (p.size() > 3) loss.knots = {p.at(3), p.at(4), p.at(5)};
    return loss;
  }
  if (name == "quantiles") return Hampel{.quantiles = {{p.at(0), p.at(1), p.at(2)}}};
  if (name == "huber") return Huber{p.at(0)};
  if (name == "charbonnier") return Charbonnier{p.at(0), p.at(1)};
  if (name == "cauchy") return Cauchy{p.at(0)};
  if (name == "absolute") return Absolute{};
  if (name == "squared") return Squared{};
  throw py::value_error("unknown loss " + name);
}

Density fit_density(const Array& cloud, std::optional<double> bandwidth, const LossSpec& loss, Kernel kernel,
                    const Array& sample_weight, double tol, int max_iter, const Execution& execution) {
  const Points points = as_points(cloud);
  const DensityOptions options{bandwidth, to_loss(loss), kernel, as_span(sample_weight), tol, max_iter};
  return without_gil([&] { return robust_kde(points, options, execution); });
}

Density restore_density(const Array& points, const Array& weights, const Array& sample_weight,
                        const LossSpec& loss, Kernel kernel, double bandwidth, double tol, int n_iter,
                        bool converged, std::optional<std::array<double, 3>> knot_quantiles,
                        std::optional<double> squared_norm) {
  return {as_points(points),
          {kernel,
           bandwidth,
           tol,
           to_loss(loss),
           n_iter,
           converged,
           as_vector(as_span(weights)),
           as_vector(as_span(sample_weight)),
           knot_quantiles,
           squared_norm,
           {}}};
}

template <auto kMethod>
Array at_query(const Density& density, const Array& query, const Execution& execution) {
  const Points points = as_points(query);
  return to_array(without_gil([&] { return (density.*kMethod)(points, execution); }));
}

template <auto kField>
std::optional<std::array<double, 3>> of_hampel(const DensityFit& result) {
  const auto* hampel = std::get_if<Hampel>(&result.loss);
  return hampel ? hampel->*kField : std::nullopt;
}

}  // namespace

void bind_density(py::module_& module) {
  py::native_enum<Kernel>(module, "Kernel", "enum.Enum")
      .value("gaussian", Kernel::gaussian)
      .value("matern12", Kernel::matern12)
      .value("matern32", Kernel::matern32)
      .value("matern52", Kernel::matern52)
      .finalize();
  module.def("check_loss", [](const LossSpec& loss) { check_loss(to_loss(loss)); }, "loss"_a);
  py::class_<DensityFit>(module, "DensityFit")
      .def_readonly("bandwidth", &DensityFit::bandwidth)
      .def_readonly("tol", &DensityFit::tol)
      .def_readonly("n_iter", &DensityFit::n_iter)
      .def_readonly("converged", &DensityFit::converged)
      .def_readonly("knot_quantiles", &DensityFit::knot_quantiles)
      .def_readonly("squared_norm", &DensityFit::squared_norm)
      .def_readonly("warnings", &DensityFit::warnings)
      .def_readonly("kernel", &DensityFit::kernel)
      .def_property_readonly("knots", &of_hampel<&Hampel::knots>)
      .def_property_readonly("ramp", &of_hampel<&Hampel::ramp>)
      .def_property_readonly("sample_weight",
                             [](const DensityFit& result) { return to_array(result.sample_weight); });
  py::class_<Density, FilterFunction>(module, "Density")
      .def(py::init(&restore_density), "points"_a, "weights"_a, "sample_weight"_a, "loss"_a, "kernel"_a,
           "bandwidth"_a, "tol"_a, "n_iter"_a, "converged"_a, "knot_quantiles"_a, "squared_norm"_a)
      .def_property_readonly("fit", &Density::fit)
      .def("rejected", [](const Density& density) { return to_array(density.rejected()); })
      .def("rejected_share", &Density::rejected_share)
      .def("log_density", &at_query<&Density::log_density>, "query"_a, "execution"_a)
      .def("inlyingness", &at_query<&Density::inlyingness>, "query"_a, "execution"_a);
  py::class_<KernelDistance, FilterFunction>(module, "KernelDistance")
      .def(py::init([](const Density& density, const Execution& execution) {
             return without_gil([&] { return KernelDistance(density, execution); });
           }),
           "density"_a, "execution"_a);
  module.def("robust_kde", &fit_density, "points"_a, "bandwidth"_a, "loss"_a, "kernel"_a, "sample_weight"_a,
             "tol"_a, "max_iter"_a, "execution"_a);
}

}  // namespace rkpd::python
