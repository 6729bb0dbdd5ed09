#pragma once

#include <array>
#include <optional>
#include <variant>

namespace rkpd {

// Losses act on the residual z = |Phi(x) - f| for the kernel scaled to K(x, x) = 1, so z lies in
// [0, sqrt(2)] whatever the data's units. A point's weight is phi(z) = rho'(z) / z.

/// phi is 1 up to a, a / z up to b, and falls to 0 at c. With no field set, the knots are fitted to the
/// clutter. With only knots or quantiles, the iteration starts from the fit of the absolute loss.
struct Hampel {
  std::optional<std::array<double, 3>> knots{};
  /// Puts the knots at these quantiles of that fit's residuals. The paper's authors use 0.5, 0.9 and 0.95.
  std::optional<std::array<double, 3>> quantiles{};
  /// What a fit to the clutter found: the weighted kernel counts at which a point's weight reaches 0 and 1,
  /// and how much higher both lay in the first step. Given this, a fit repeats those steps, and replaces
  /// `knots`.
  std::optional<std::array<double, 3>> ramp{};
};

/// phi = min(1, scale / z).
struct Huber {
  double scale = 1;
};

/// rho = (1 + (z / scale)^2)^(alpha / 2) - 1, for alpha from 1 to 2.
struct Charbonnier {
  double alpha = 1;
  double scale = 1;
};

/// rho = log(1 + (z / scale)^2).
struct Cauchy {
  double scale = 1;
};

/// rho = z: the geometric median in the kernel's feature space.
struct Absolute {};

/// rho = z^2 / 2: the plain KDE.
struct Squared {};

using Loss = std::variant<Hampel, Huber, Charbonnier, Cauchy, Absolute, Squared>;

}  // namespace rkpd
