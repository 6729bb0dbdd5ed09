"""The bandwidth sigma(5) beside SciPy's k-d tree, and the DTM on a grid beside pykdtree."""

import math
from collections.abc import Iterator
from functools import partial

import baseline
from scenes import SHAPES

from peers.case import Case, Race
from rkpd._bandwidth import knn_bandwidth

CLUTTER = 0.4


def cloud(shape: str, n: int) -> baseline.Array:
    return SHAPES[shape].draw(0, round(n / (1 + CLUTTER)), CLUTTER)[0]


def bandwidth_race(shape: str, n: int) -> Race:
    points = cloud(shape, n)
    return Race(
        ours=lambda threads: knn_bandwidth(points, 5, threads=threads),
        peers={"cKDTree": lambda threads: baseline.knn_bandwidth(points, 5, threads)},
        agree=partial(math.isclose, rel_tol=1e-12),
    )


def cases() -> Iterator[Case]:
    for shape in ("two_rings", "sphere"):
        for n in (10**5, 10**6):
            yield Case("sigma(5)", f"{shape}, {n:,} points", 2, partial(bandwidth_race, shape, n))
