"""Persistence diagrams."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from rkpd import _core
from rkpd._arguments import Array, as_array


class Diagram:
    """`d[k]` holds the `(low, high)` rows of dimension k, most persistent first."""

    def __init__(self, pairs: Mapping[int, ArrayLike], *, superlevel: bool) -> None:
        arrays = [as_array(pairs.get(k, np.empty((0, 2))), "pairs") for k in range(max(pairs) + 1)]
        self._core = _core.Diagram(arrays, superlevel)

    @classmethod
    def _wrap(cls, core: _core.Diagram) -> "Diagram":
        diagram = cls.__new__(cls)
        diagram._core = core
        return diagram

    @property
    def superlevel(self) -> bool:
        return self._core.superlevel

    @property
    def dims(self) -> tuple[int, ...]:
        return tuple(range(self._core.dims))

    def __getitem__(self, dim: int) -> Array:
        return self._core.pairs(dim)
