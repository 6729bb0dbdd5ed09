"""From points to a diagram, with the authors' recipe, against baseline.py on the same grid."""

from collections.abc import Iterator
from functools import partial

import numpy as np

import baseline
import rkpd
from baseline import Array
from peers.case import Case, Race
from scenes import SHAPES

RECIPE = rkpd.Hampel(quantiles=(0.5, 0.9, 0.95))
CLUTTER = 0.4
# Shape, points, and the k of sigma(k).
INPUTS = (
    ("two_rings", 1400, 5),
    ("two_rings", 14_000, 5),
    ("two_rings", 98_000, 5),
    ("two_rings", 14_000, 150),
    ("two_rings", 98_000, 500),
    ("sphere", 2800, 5),
    ("sphere", 28_000, 100),
)
# Past this many points times k, the baseline's sparse matrix takes gigabytes, and is far the slower form.
MAX_SPARSE = 1_000_000


def cases() -> Iterator[Case]:
    for shape, size, k in INPUTS:
        yield Case(
            "whole job", f"{shape}, {size:,} points, k = {k}", 10, partial(race, shape, size, k), floor=4
        )


def race(shape: str, size: int, k: int) -> Race:
    points = SHAPES[shape].draw(7, round(size / (1 + CLUTTER)), CLUTTER)[0]
    sigma = baseline.knn_bandwidth(points, k)
    grid = rkpd.Grid(*baseline.grid_around(points, sigma))

    def peer(fourier: bool, threads: int) -> list[Array]:
        return baseline.robust_diagram(points, sigma, fourier=fourier, threads=threads)

    peers = {"baseline, Fourier": partial(peer, True)}
    if size * k <= MAX_SPARSE:
        peers["baseline, sparse"] = partial(peer, False)
    return Race(
        lambda threads: rkpd.diagram(points, bandwidth=sigma, loss=RECIPE, grid=grid, threads=threads),
        peers,
        agree,
    )


def agree(ours: rkpd.Diagram, theirs: list[Array]) -> bool:
    peak = float(np.max(ours[0]))
    return all(rkpd.bottleneck(ours[k], pairs) < 1e-4 * peak for k, pairs in enumerate(theirs))
