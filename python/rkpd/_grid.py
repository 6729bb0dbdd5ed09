"""Regular grids."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from rkpd import _core
from rkpd._arguments import Array, as_array, as_integer, check_type


@dataclass(frozen=True, init=False)
class Grid:
    """Node i of axis j is at `lower[j] + i * step[j]`. A single number serves for every axis."""

    lower: tuple[float, ...]
    step: tuple[float, ...]
    shape: tuple[int, ...]

    def __init__(self, lower: ArrayLike, step: ArrayLike, shape: int | Sequence[int]) -> None:
        given = as_array(lower, "lower"), as_array(step, "step"), np.asarray(shape, dtype=object)
        if any(part.ndim > 1 for part in given) or len({len(part) for part in given if part.ndim}) > 1:
            shapes = ", ".join(str(part.shape) for part in given)
            raise ValueError(f"lower, step and shape have shapes {shapes}; give one entry for each axis")
        lowers, steps, counts = (part.tolist() for part in np.broadcast_arrays(*np.atleast_1d(*given)))
        object.__setattr__(self, "lower", tuple(lowers))
        object.__setattr__(self, "step", tuple(steps))
        object.__setattr__(self, "shape", tuple(as_integer(count, "shape") for count in counts))
        as_grid(self, "grid")  # The extension checks the values.

    @property
    def axes(self) -> tuple[Array, ...]:
        """The coordinates of the nodes along each axis."""
        parts = zip(self.lower, self.step, self.shape, strict=True)
        return tuple(lower + step * np.arange(count, dtype=np.float64) for lower, step, count in parts)


def as_grid(grid: Grid, name: str) -> _core.Grid:
    check_type(grid, name, Grid, "rkpd.Grid(lower, step, shape)")
    return _core.Grid(grid.lower, grid.step, grid.shape)
