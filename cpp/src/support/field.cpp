#include "support/field.hpp"

namespace rkpd {

void require_grid_memory(std::size_t nodes) {
  require_memory(8.0 * nodes, "the grid", "use a larger step or a smaller region");
}

Field dense_field(const Grid& grid) {
  require_grid_memory(grid.size());
  Field field;
  field.dim = grid.dim();
  field.tiles.push_back({});
  for (std::size_t axis = 0; axis < grid.dim(); ++axis) {
    field.tile_shape[axis] = grid.shape()[axis];
    field.tiles[0].lower[axis] = grid.lower()[axis];
    for (std::int64_t i = 0; i < grid.shape()[axis]; ++i)
      field.offsets[axis].push_back(i * grid.step()[axis]);
  }
  field.values.resize(grid.size());
  return field;
}

}  // namespace rkpd
