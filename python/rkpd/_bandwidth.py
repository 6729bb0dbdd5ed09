"""The paper's rule for the bandwidth."""

from numpy.typing import ArrayLike

from rkpd import _core
from rkpd._arguments import as_integer, as_points
from rkpd._execution import execution


def knn_bandwidth(points: ArrayLike, k: int, *, threads: int | None = None) -> float:
    """The paper's sigma(k): the median distance from a point to its k-th nearest other point.

    Raises `ValueError` if that is zero, as it is when most rows are repeated more than k times.
    """
    return _core.knn_bandwidth(as_points(points), as_integer(k, "k"), execution(threads))
