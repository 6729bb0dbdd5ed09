#include "density/filter.hpp"
#include "rkpd/density.hpp"
#include "support/parallel.hpp"

namespace rkpd {

Diagram diagram(Points points, const DensityOptions& density, const DiagramOptions& options,
                const Execution& execution) {
  const ExecutionScope scope(execution);
  check_grid(points, options.grid);
  return robust_kde(points, density).diagram(options);
}

}  // namespace rkpd
