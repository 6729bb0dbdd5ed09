"""Distances between diagrams, and measures of one diagram's size."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rkpd import _core
from rkpd._arguments import Array, as_dim, as_number
from rkpd._bars import DiagramLike, as_bars, as_batch, check_diagram
from rkpd._diagram import Diagram
from rkpd._execution import execution


class Matching(NamedTuple):
    """Edge i joins `a[dims[i]][rows[i, 0]]` to `b[dims[i]][rows[i, 1]]`; row -1 is the diagonal."""

    distance: float
    dims: NDArray[np.int64]
    rows: NDArray[np.int64]
    lengths: Array


def _options(dim: int | None, p: float, tol: float) -> _core.DistanceOptions:
    return _core.DistanceOptions(as_dim(dim), as_number(p, "p"), as_number(tol, "tol"))


def bottleneck(
    a: DiagramLike, b: DiagramLike, dim: int | None = None, *, threads: int | None = None
) -> float:
    """The exact bottleneck distance in dimension `dim`, or the largest over all dimensions.

    `a` and `b` are Diagrams or `(m, 2)` arrays of `(low, high)`. A bar with an infinite end matches only a
    bar with the same infinite end; if one is left over, the distance is infinite.
    """
    return wasserstein(a, b, dim, math.inf, threads=threads)


def wasserstein(
    a: DiagramLike,
    b: DiagramLike,
    dim: int | None = None,
    p: float = 1,
    *,
    tol: float = 0,
    threads: int | None = None,
) -> float:
    """The p-Wasserstein distance: the p-th root of the least sum of sup-norm lengths to the power p.

    The sum runs over dimension `dim`, or over all. The result is at least the true distance and at most
    `1 + tol` times it. Inputs and infinite ends are as for `bottleneck`, which is `p=math.inf`.
    """
    return _core.wasserstein(as_bars(a, "a"), as_bars(b, "b"), _options(dim, p, tol), execution(threads))


def optimal_matching(
    a: DiagramLike,
    b: DiagramLike,
    dim: int | None = None,
    *,
    p: float = 1,
    tol: float = 0,
    threads: int | None = None,
) -> Matching:
    """The matching behind `wasserstein`, or with `p=math.inf` behind `bottleneck`. Each bar occurs once."""
    options = _options(dim, p, tol)
    return Matching(*_core.optimal_matching(as_bars(a, "a"), as_bars(b, "b"), options, execution(threads)))


def distance_matrix(
    diagrams: Iterable[DiagramLike],
    others: Iterable[DiagramLike] | None = None,
    *,
    dim: int | None = None,
    p: float = 1,
    tol: float = 0,
    threads: int | None = None,
) -> Array:
    """Wasserstein distances among `diagrams`, or from them to `others`; `p=math.inf` gives the bottleneck."""
    rows = as_batch(diagrams, "diagrams")
    columns = None if others is None else as_batch(others, "others")
    return _core.distance_matrix(rows, columns, _options(dim, p, tol), execution(threads))


def total_persistence(diagram: DiagramLike, dim: int | None = None, *, p: float = 1) -> float:
    """The sum of `persistence ** p` over the finite bars of dimension `dim`, or of all."""
    return _core.total_persistence(as_bars(diagram, "diagram"), as_dim(dim), as_number(p, "p"))


def normalize(diagram: Diagram, dim: int | None = None) -> Diagram:
    """Scale all levels so that the longest finite bar (of `dim`, if given) has persistence 1.

    A diagram with no such bar keeps its levels.
    """
    check_diagram(diagram)
    return Diagram._wrap(_core.normalize(diagram._core, as_dim(dim)))
