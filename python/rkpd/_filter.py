"""What every filter function can do."""

from numpy.typing import ArrayLike

from rkpd import _core
from rkpd._arguments import Array, as_integer, as_points
from rkpd._confidence import BandMethod, ConfidenceBand, band_options
from rkpd._diagram import Diagram
from rkpd._execution import execution
from rkpd._grid import Grid, core_grid


class FilterFunction:
    """A function fitted to a cloud, whose level sets give a persistence diagram."""

    def __init__(self, core: _core.FilterFunction) -> None:
        self._core = core

    @property
    def points(self) -> Array:
        """The fit's own copy of the cloud, `(n, d)`."""
        return self._core.points

    @property
    def weights(self) -> Array:
        """One for each point, in input order. They sum to 1."""
        return self._core.weights

    def __call__(self, query: ArrayLike, *, threads: int | None = None) -> Array:
        """The values at `(m, d)` points."""
        return self._core.evaluate(as_points(query, "query"), execution(threads))

    def on_grid(self, grid: Grid, *, threads: int | None = None) -> Array:
        """The values at the nodes, as an array of `grid.shape`."""
        return self._core.on_grid(core_grid(grid), execution(threads))

    def diagram(
        self, grid: Grid | None = None, max_dim: int | None = None, *, threads: int | None = None
    ) -> Diagram:
        """The persistence diagram up to `max_dim`, on `grid` or else on the automatic one."""
        core = _core.filter_diagram(
            self._core,
            None if grid is None else core_grid(grid),
            None if max_dim is None else as_integer(max_dim, "max_dim"),
            execution(threads),
        )
        return Diagram._wrap(core)

    def confidence_band(
        self,
        alpha: float = 0.05,
        seed: int | None = None,
        *,
        method: BandMethod = "stabilized",
        resamples: int | None = None,
        grid: Grid | None = None,
        entropy: tuple[float, float] | None = None,
        threads: int | None = None,
    ) -> ConfidenceBand:
        """How far sampling noise alone can lift a bar off the diagonal. Pass it to `Diagram.significant`.

        "stabilized", "sup" and "bottleneck" are bootstraps, of `max(100, 5 / alpha)` resamples by default.
        "theorem" is the bound of the paper's Theorem 4.4, whose `(a, p)` may be given as `entropy`. Give `grid`
        if the diagram has one.
        """
        options = band_options(alpha, seed, method, resamples, grid, entropy)
        return ConfidenceBand(_core.confidence_band(self._core, options, execution(threads)))
