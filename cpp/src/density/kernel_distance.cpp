#include "density/kernel_density.hpp"
#include "density/weight_function.hpp"
#include "support/arrays.hpp"

namespace rkpd {
namespace {

// A falling function of the density, so its sublevel sets are the density's superlevel sets.
class KernelDistanceFilter final : public Filter {
 public:
  explicit KernelDistanceFilter(const Density& density)
      : owner_(density.filter()),
        density_(KernelDensity::of(density)),
        squared_norm_(density_.squared_norm()) {}

  Points points() const override { return density_.points(); }
  std::span<const double> weights() const override { return density_.weights(); }
  void evaluate(Points query, std::span<double> values) const override { distances(query, values); }
  void evaluate(const Grid& grid, std::span<double> values) const override { distances(grid, values); }
  Field field(const std::optional<Grid>& grid) const override { return density_.sums(grid, 1); }
  bool superlevel() const override { return false; }
  double level(double field_value) const override { return residual(excess_at(field_value, squared_norm_)); }
  const KernelDensity* density() const override { return &density_; }

 private:
  template <class Places>
  void distances(const Places& places, std::span<double> values) const {
    density_.sums(places, 1, values);
    for_each_index(values.size(), [&](std::size_t i) { values[i] = level(values[i]); });
  }

  std::shared_ptr<const Filter> owner_;
  const KernelDensity& density_;
  double squared_norm_;
};

std::shared_ptr<const Filter> distance_filter(const Density& density, const Execution& execution) {
  const ExecutionScope scope(execution);
  return std::make_shared<KernelDistanceFilter>(density);
}

}  // namespace

KernelDistance::KernelDistance(const Density& density, const Execution& execution)
    : FilterFunction(distance_filter(density, execution)), density_(density) {}

}  // namespace rkpd
