"""The distance to measure."""

from typing import Any

from numpy.typing import ArrayLike

from rkpd import _core
from rkpd._arguments import Array, as_number, as_points, as_sample_weight, optional
from rkpd._execution import execution
from rkpd._filter import FilterFunction


class Dtm(FilterFunction):
    """A fitted distance to measure, from `rkpd.dtm`. Its diagram is sublevel."""

    _core: _core.Dtm

    @property
    def mass(self) -> float:
        """The share of the total weight that each value averages over."""
        return self._core.mass

    def __repr__(self) -> str:
        count, dim = self.points.shape
        return f"<Dtm of {count} points in {dim}-D: mass {self.mass:.4g}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (self.points, self.mass, self.weights)


def _restore(points: Array, mass: float, weights: Array) -> Dtm:
    return dtm(points, mass=mass, sample_weight=weights)


def dtm(
    points: ArrayLike,
    *,
    mass: float | None = None,
    sample_weight: ArrayLike | None = None,
    threads: int | None = None,
) -> Dtm:
    """The root mean square distance to the nearest points that make up `mass` of the total weight.

    `mass=k / n` takes k of n points, and k may have a fraction. With k = 1 this is the plain distance to
    the cloud. The default is 0.05, or less where that would fill the cloud's gaps.
    """
    array = as_points(points)
    share = optional(as_number, mass, "mass")
    return Dtm(_core.dtm(array, share, as_sample_weight(sample_weight, array), execution(threads)))
