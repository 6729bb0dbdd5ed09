"""From a cloud to its density, its kernel distance or its diagram."""

import warnings

from numpy.typing import ArrayLike

from rkpd import _core
from rkpd._arguments import (
    as_choice,
    as_integer,
    as_number,
    as_points,
    as_sample_weight,
    check_type,
    optional,
)
from rkpd._density import Density, Kernel, KernelDistance
from rkpd._diagram import Diagram
from rkpd._execution import execution
from rkpd._grid import Grid, as_grid
from rkpd._losses import Hampel, Loss, Squared

TOL = 1e-6
MAX_ITER = 10_000


def robust_kde(
    points: ArrayLike,
    *,
    bandwidth: float | None = None,
    loss: Loss | None = None,
    kernel: Kernel = "gaussian",
    sample_weight: ArrayLike | None = None,
    tol: float = TOL,
    max_iter: int = MAX_ITER,
    threads: int | None = None,
) -> Density:
    """Fit the robust kernel density of `(n, d)` points by KIRWLS.

    By default the bandwidth follows the data, and the loss is `Hampel()`. Kernel sums are within `tol` of the
    peak, and the iteration stops once no weight moves by `tol` of the mean weight.
    """
    loss = Hampel() if loss is None else loss
    return Density(_fit(points, bandwidth, loss, kernel, sample_weight, tol, max_iter, threads), loss)


def kde(
    points: ArrayLike,
    *,
    bandwidth: float | None = None,
    kernel: Kernel = "gaussian",
    sample_weight: ArrayLike | None = None,
    tol: float = TOL,
    threads: int | None = None,
) -> Density:
    """The plain kernel density of `(n, d)` points."""
    return Density(_fit(points, bandwidth, Squared(), kernel, sample_weight, tol, 1, threads), Squared())


def kernel_distance(
    points: ArrayLike,
    *,
    bandwidth: float | None = None,
    loss: Loss | None = None,
    kernel: Kernel = "gaussian",
    sample_weight: ArrayLike | None = None,
    tol: float = TOL,
    max_iter: int = MAX_ITER,
    threads: int | None = None,
) -> KernelDistance:
    """The kernel distance to the plain density of `(n, d)` points or, with a loss, to their robust one."""
    loss = Squared() if loss is None else loss
    density = _fit(points, bandwidth, loss, kernel, sample_weight, tol, max_iter, threads)
    return KernelDistance(density, loss, threads)


def diagram(
    points: ArrayLike,
    *,
    bandwidth: float | None = None,
    loss: Loss | None = None,
    kernel: Kernel = "gaussian",
    sample_weight: ArrayLike | None = None,
    tol: float = TOL,
    max_iter: int = MAX_ITER,
    grid: Grid | None = None,
    max_dim: int | None = None,
    threads: int | None = None,
) -> Diagram:
    """The robust persistence diagram of `(n, d)` points: `robust_kde(points, ...).diagram(grid, max_dim)`."""
    cloud, loss = as_points(points), Hampel() if loss is None else loss
    _core.check_grid(cloud, optional(as_grid, grid, "grid"))
    density = _fit(cloud, bandwidth, loss, kernel, sample_weight, tol, max_iter, threads)
    return Density(density, loss).diagram(grid, max_dim, threads=threads)


def _fit(
    points: ArrayLike,
    bandwidth: float | None,
    loss: Loss,
    kernel: Kernel,
    sample_weight: ArrayLike | None,
    tol: float,
    max_iter: int,
    threads: int | None,
) -> _core.Density:
    check_type(loss, "loss", Loss, "rkpd.Hampel() or rkpd.Huber()")
    cloud = as_points(points)
    density = _core.robust_kde(
        cloud,
        optional(as_number, bandwidth, "bandwidth"),
        loss._spec(),
        as_choice(kernel, "kernel", _core.Kernel),
        as_sample_weight(sample_weight, cloud),
        as_number(tol, "tol"),
        as_integer(max_iter, "max_iter"),
        execution(threads),
    )
    for message in density.fit.warnings:
        warnings.warn(message, RuntimeWarning, stacklevel=3)
    return density
