#pragma once

#include "density/filter.hpp"
#include "density/kernel.hpp"
#include "rkpd/density.hpp"

namespace rkpd {

/// The filter behind a `Density`. Its unit forms leave out the factor that makes it integrate to 1.
class KernelDensity final : public Filter {
 public:
  KernelDensity(Points points, DensityFit fit);

  static const KernelDensity& of(const Density& density) {
    return static_cast<const KernelDensity&>(*density.filter());
  }

  const DensityFit& fit() const { return fit_; }
  ScaledKernel kernel() const { return {fit_.kernel, fit_.bandwidth, fit_.tol}; }
  /// The density's value where the unit form is 1. Throws if doubles cannot hold it.
  double height() const;
  /// |f|^2 for the unit kernel, computed if the fit lacks it.
  double squared_norm() const;

  /// `scale` times the unit form.
  void sums(Points query, double scale, std::span<double> values) const;
  void sums(const Grid& grid, double scale, std::span<double> values) const;
  Field sums(const std::optional<Grid>& grid, double scale) const;

  Points points() const override { return {coordinates_, dim_}; }
  std::span<const double> weights() const override { return fit_.weights; }
  void evaluate(Points query, std::span<double> values) const override { sums(query, height(), values); }
  void evaluate(const Grid& grid, std::span<double> values) const override { sums(grid, height(), values); }
  Field field(const std::optional<Grid>& grid) const override { return sums(grid, height()); }
  bool superlevel() const override { return true; }
  const KernelDensity* density() const override { return this; }

 private:
  void unit_sums(const Grid& grid, std::span<double> values) const;

  std::size_t dim_;
  Buffer<double> coordinates_;
  DensityFit fit_;
};

/// Turns sums into a density's field: scales them, and stores those below `tol` times the peak as 0.
void finish_density(Field& field, double scale, double tol);

}  // namespace rkpd
