"""The plain density on a grid of step sigma / 2, to 1e-6 of its peak, against non-uniform FFTs."""

from collections.abc import Iterator
from functools import partial, reduce

import ducc0
import finufft
import numpy as np
from scipy import fft

import rkpd
from baseline import CUTOFF, Array
from peers.case import Case, Race

TOLERANCE = 1e-6
SIGMA = 2.0  # in steps


def cases() -> Iterator[Case]:
    for side, dim in ((512, 2), (128, 3)):
        for size in (10**4, 10**5, 10**6):
            yield Case(
                "density on a grid", f"{size:,} points, {side}^{dim}", 2, partial(race, size, side, dim)
            )


def race(size: int, side: int, dim: int) -> Race:
    # The margin keeps the peers' periodic images out of the grid.
    points = np.random.default_rng(0).uniform(CUTOFF * SIGMA, side - CUTOFF * SIGMA, (size, dim))
    grid = rkpd.Grid(0, 1, (side,) * dim)
    # The peers take only the modes that the kernel leaves above the tolerance.
    half = int(CUTOFF * side / (2 * np.pi * SIGMA)) + 1
    modes = np.r_[0:half, -half:0]

    def smooth(spectrum: np.ndarray, threads: int) -> Array:
        factor = np.exp(-2 * (np.pi * SIGMA * modes / side) ** 2) / side
        symbol = reduce(np.multiply.outer, [factor] * (dim - 1) + [factor[:half]])
        padded = np.zeros((side,) * (dim - 1) + (side // 2 + 1,), complex)
        padded[np.ix_(*[modes] * (dim - 1), modes[:half])] = spectrum[..., :half] * symbol
        return fft.irfftn(padded, grid.shape, norm="forward", workers=threads)

    def with_finufft(threads: int) -> Array:
        plan = finufft.Plan(1, (2 * half,) * dim, eps=TOLERANCE, isign=-1, nthreads=threads, modeord=1)
        plan.setpts(*(column * (2 * np.pi / side) for column in points.T))
        return smooth(plan.execute(np.full(size, 1 / size, complex)), threads)

    def with_ducc(threads: int) -> Array:
        spectrum = ducc0.nufft.nu2u(
            points=np.full(size, 1 / size, complex),
            coord=points,
            forward=True,
            epsilon=TOLERANCE,
            nthreads=threads,
            out=np.empty((2 * half,) * dim, complex),
            periodicity=side,
            fft_order=True,
        )
        return smooth(spectrum, threads)

    return Race(
        lambda threads: rkpd.kde(points, bandwidth=SIGMA, threads=threads).on_grid(grid, threads=threads),
        {"finufft": with_finufft, "ducc0": with_ducc},
        lambda ours, theirs: np.abs(ours - theirs).max() < 5 * TOLERANCE * ours.max(),
    )
