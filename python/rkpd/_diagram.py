"""Persistence diagrams."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rkpd import _core
from rkpd._arguments import Array, as_flag, as_integer, as_pairs, check_type, optional
from rkpd._confidence import ConfidenceBand
from rkpd._execution import execution

# Far above any dimension that can be computed. It stops a stray key from allocating millions of empty ones.
MAX_DIMENSION = 255


class Cycle(NamedTuple):
    """A feature's representative."""

    vertices: Array
    """`(v, d)` coordinates. For a loop, a polyline in order, whose last row repeats the first."""
    faces: NDArray[np.int64]
    """`(f, 2**k)` rows of `vertices`: a loop's segments, or a void's squares with corners in cyclic order."""


class Diagram:
    """`d[k]` holds the `(low, high)` rows of dimension k, most persistent first.

    A row is `(birth, death)` in a sublevel diagram and `(death, birth)` in a superlevel one. Bars of length
    zero are dropped. A diagram is immutable, and equals one with the same direction, dimensions and bars.
    """

    def __init__(self, pairs: Mapping[int, ArrayLike], *, superlevel: bool) -> None:
        if not isinstance(pairs, Mapping):
            raise TypeError(f"pairs is a {type(pairs).__name__}; it must map dimensions to rows: {{0: rows}}")
        dims = [as_integer(dim, "a dimension of pairs") for dim in pairs]
        if not all(0 <= dim <= MAX_DIMENSION for dim in dims):
            raise ValueError(f"pairs has dimensions {sorted(dims)}; they must be from 0 to {MAX_DIMENSION}")
        arrays = [as_pairs(pairs.get(dim, ()), f"pairs[{dim}]") for dim in range(max(dims, default=-1) + 1)]
        self._core = _core.Diagram(arrays, as_flag(superlevel, "superlevel"))

    @classmethod
    def _wrap(cls, core: _core.Diagram) -> Diagram:
        diagram = cls.__new__(cls)
        diagram._core = core
        return diagram

    @property
    def superlevel(self) -> bool:
        """Whether classes are born at high values and die at low ones."""
        return self._core.superlevel

    @property
    def dims(self) -> tuple[int, ...]:
        """The homology dimensions held, from 0 up."""
        return tuple(range(self._core.dims))

    def _dim(self, dim: int) -> int:
        if not 0 <= as_integer(dim, "the dimension") < self._core.dims:
            raise IndexError(f"dimension {dim} is not in the diagram; choose one of {self.dims}")
        return int(dim)

    def __getitem__(self, dim: int) -> Array:
        return self._core.pairs(self._dim(dim))

    def births(self, dim: int) -> Array:
        """The level at which each bar of `d[dim]` is born."""
        return self._core.births(self._dim(dim))

    def deaths(self, dim: int) -> Array:
        """The level at which each bar of `d[dim]` dies."""
        return self._core.deaths(self._dim(dim))

    def significant(self, band: ConfidenceBand) -> Diagram:
        """The bars that lie outside a confidence band."""
        check_type(band, "band", ConfidenceBand, "f.confidence_band()")
        return Diagram._wrap(_core.significant(self._core, band._core))

    @property
    def has_locations(self) -> bool:
        """False for a diagram that was made from pairs or loaded from a file."""
        return _core.has_locations(self._core)

    def birth_locations(self, dim: int, *, threads: int | None = None) -> Array:
        """Where each bar of `d[dim]` is born: `(m, d)` data coordinates, or indices into an array."""
        return _core.birth_locations(self._core, self._dim(dim), execution(threads))

    def death_locations(self, dim: int, *, threads: int | None = None) -> Array:
        """Where each bar of `d[dim]` dies, which for a loop or void is inside it.

        A component that never joins another gets its birth location.
        """
        return _core.death_locations(self._core, self._dim(dim), execution(threads))

    def _bar(self, dim: int, index: int) -> tuple[int, int]:
        count = len(self[dim])
        if not -count <= as_integer(index, "index") < count:
            raise IndexError(
                f"bar {index} is not in dimension {dim}, which has {count}; choose a row of d[{dim}]"
            )
        return int(dim), int(index) % count

    def cycle(self, dim: int, index: int, *, threads: int | None = None) -> Cycle:
        """The shape of bar `d[dim][index]`: a loop along the ridge of the density, or a void's surface."""
        return Cycle(*_core.cycle(self._core, *self._bar(dim, index), execution(threads)))

    def members(self, dim: int, index: int, *, threads: int | None = None) -> NDArray[np.int64]:
        """The input rows that form bar `d[dim][index]`, in ascending order.

        For a component they are all that it holds just before it dies, or after `significant`, its cluster.
        """
        return _core.members(self._core, *self._bar(dim, index), execution(threads))

    def labels(self, n_clusters: int | None = None, *, threads: int | None = None) -> NDArray[np.int64]:
        """A cluster for each input row: i for bar `d[0][i]`, among the first `n_clusters` bars or all.

        Rejected rows, and those that none of these components reaches, get -1.
        """
        count = optional(as_integer, n_clusters, "n_clusters")
        return _core.labels(self._core, count, execution(threads))

    def __eq__(self, other: object) -> bool:
        return self._core.equals(other._core) if isinstance(other, Diagram) else NotImplemented

    def __repr__(self) -> str:
        parts = ["superlevel" if self.superlevel else "sublevel"]
        for dim in self.dims:
            bars = self[dim]
            longest = f" (longest {float(bars[0, 1]) - float(bars[0, 0]):.3g})" if len(bars) else ""
            parts.append(f"H{dim}: {len(bars)} bar{'' if len(bars) == 1 else 's'}{longest}")
        return f"<Diagram {', '.join(parts)}>"

    def __copy__(self) -> Diagram:
        return self

    def __deepcopy__(self, memo: object) -> Diagram:
        return self

    def __getstate__(self) -> dict[str, Any]:
        located = self.dims if self.has_locations else ()
        return {
            "pairs": [self[dim] for dim in self.dims],
            "superlevel": self.superlevel,
            "locations": [(self.birth_locations(dim), self.death_locations(dim)) for dim in located],
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._core = _core.Diagram(state["pairs"], state["superlevel"])
        if state["locations"]:
            self._core = _core.with_locations(self._core, state["locations"])
