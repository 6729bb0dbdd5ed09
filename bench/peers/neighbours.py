"""The bandwidth sigma(5) beside SciPy's k-d tree, and the DTM on a grid beside pykdtree."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np
from pykdtree.kdtree import KDTree
from threadpoolctl import ThreadpoolController

import baseline
from peers.case import Case, Race
from rkpd import Grid, dtm, knn_bandwidth
from scenes import SHAPES

CLUTTER = 0.4
CHUNK = 8192  # nodes in one of the peer's queries, so that their distances stay in the cache


def cloud(shape: str, n: int) -> baseline.Array:
    return SHAPES[shape].draw(0, round(n / (1 + CLUTTER)), CLUTTER)[0]


def bandwidth_race(shape: str, n: int) -> Race:
    points = cloud(shape, n)
    return Race(
        ours=lambda threads: knn_bandwidth(points, 5, threads=threads),
        peers={"cKDTree": lambda threads: baseline.knn_bandwidth(points, 5, threads)},
        agree=partial(math.isclose, rel_tol=1e-12),
    )


def dtm_race(shape: str, side: int, k: int) -> Race:
    points = cloud(shape, 10**4)
    grid = Grid([-4] * points.shape[1], 8 / (side - 1), side)
    nodes = np.stack(np.meshgrid(*grid.axes, indexing="ij"), axis=-1).reshape(-1, points.shape[1])
    pools = ThreadpoolController()

    def with_pykdtree(threads: int) -> baseline.Array:
        with pools.limit(limits=threads, user_api="openmp"):
            tree = KDTree(points)
            chunks = np.split(nodes, range(CHUNK, len(nodes), CHUNK))
            means = [tree.query(chunk, k, sqr_dists=True)[0] @ np.full(k, 1 / k) for chunk in chunks]
        return np.sqrt(np.concatenate(means)).reshape(grid.shape)

    return Race(
        ours=lambda threads: dtm(points, mass=k / len(points), threads=threads).on_grid(
            grid, threads=threads
        ),
        peers={"pykdtree": with_pykdtree},
        agree=partial(np.allclose, rtol=1e-12, atol=0),
    )


def cases() -> Iterator[Case]:
    for shape in ("two_rings", "sphere"):
        for n in (10**5, 10**6):
            yield Case("sigma(5)", f"{shape}, {n:,} points", 2, partial(bandwidth_race, shape, n))
    for shape, side, dim in (("two_rings", 512, 2), ("sphere", 128, 3)):
        for k in (10, 100):
            yield Case(
                "DTM on a grid", f"{shape}, {side}^{dim}, k = {k}", 3, partial(dtm_race, shape, side, k)
            )
