"""What every filter function can do."""

from typing import NamedTuple

from numpy.typing import ArrayLike

from rkpd import _core
from rkpd._arguments import Array, as_array, as_integer, as_points, optional
from rkpd._confidence import BandMethod, ConfidenceBand, band_options
from rkpd._diagram import Diagram
from rkpd._execution import execution
from rkpd._grid import Grid, as_grid


class GrossInfluence(NamedTuple):
    """The largest persistence influence in a region."""

    value: float
    point: Array
    """A node that has it."""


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
        return self._core.on_grid(as_grid(grid, "grid"), execution(threads))

    def diagram(
        self, grid: Grid | None = None, max_dim: int | None = None, *, threads: int | None = None
    ) -> Diagram:
        """The persistence diagram up to `max_dim`, on `grid` or else on the automatic one."""
        return Diagram._wrap(self._core.diagram(_diagram_options(grid, max_dim), execution(threads)))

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
        "theorem" is the bound of the paper's Theorem 4.4, whose `(a, p)` may be given as `entropy`. Give
        `grid` if the diagram has one.
        """
        options = band_options(alpha, seed, method, resamples, grid, entropy)
        return ConfidenceBand(_core.confidence_band(self._core, options, execution(threads)))

    def influence(self, point: ArrayLike, query: ArrayLike, *, threads: int | None = None) -> Array:
        """The influence function of one `(d,)` point, at `(m, d)` queries.

        It is the derivative of the values as a share of the sample's weight moves to that point. The
        bandwidth, a loss's final knots and a DTM's mass stay fixed.
        """
        coordinates = as_array(point, "point")
        if coordinates.ndim > 1:
            raise ValueError(f"point has shape {coordinates.shape}; it must be the coordinates of one point")
        return _core.influence(self._core, coordinates, as_points(query, "query"), execution(threads))

    def persistence_influence(
        self,
        points: ArrayLike,
        *,
        grid: Grid | None = None,
        max_dim: int | None = None,
        threads: int | None = None,
    ) -> Array:
        """For each of `(m, d)` points, how fast weight there moves the diagram in the bottleneck distance."""
        options = _diagram_options(grid, max_dim)
        return _core.persistence_influence(self._core, as_points(points), options, execution(threads))

    def gross_influence(
        self,
        region: Grid,
        *,
        grid: Grid | None = None,
        max_dim: int | None = None,
        threads: int | None = None,
    ) -> GrossInfluence:
        """The largest persistence influence among the nodes of `region`."""
        options = _diagram_options(grid, max_dim)
        return GrossInfluence(
            *_core.gross_influence(self._core, as_grid(region, "region"), options, execution(threads))
        )

    def influence_bound(self, points: ArrayLike, *, threads: int | None = None) -> Array:
        """For each of `(m, d)` points, a bound on the size of both of its influences: Theorem 4.1, corrected.

        It needs a kernel, and a loss whose mean second derivative over the cloud is positive.
        """
        return _core.influence_bound(self._core, as_points(points), execution(threads))


def _diagram_options(grid: Grid | None, max_dim: int | None) -> _core.DiagramOptions:
    return _core.DiagramOptions(optional(as_grid, grid, "grid"), optional(as_integer, max_dim, "max_dim"))
