"""The bottleneck distance against GUDHI, and the 1-Wasserstein distance at 1% against Hera."""

import math
from collections.abc import Iterator
from functools import partial

import gudhi
import gudhi.hera
import numpy as np

import rkpd
from peers.case import Case, Race
from peers.diagram_pairs import KINDS

TOLERANCE = 0.01


def cases() -> Iterator[Case]:
    for work, race in ("bottleneck", bottleneck), ("1-Wasserstein", wasserstein):
        for n in (100, 1_000, 10_000):
            for kind in KINDS:
                yield Case(work, f"{n:,} bars, {kind}", target=2, prepare=partial(race, kind, n))


def bottleneck(kind: str, n: int) -> Race:
    a, b = KINDS[kind](np.random.default_rng(n), n)
    return Race(
        ours=lambda threads: rkpd.bottleneck(a, b, threads=threads),
        peers={"GUDHI": lambda _: gudhi.bottleneck_distance(a, b)},
        agree=math.isclose,
    )


def wasserstein(kind: str, n: int) -> Race:
    a, b = KINDS[kind](np.random.default_rng(n), n)
    return Race(
        ours=lambda threads: rkpd.wasserstein(a, b, tol=TOLERANCE, threads=threads),
        peers={"Hera": lambda _: gudhi.hera.wasserstein_distance(a, b, order=1, delta=TOLERANCE)},
        agree=partial(math.isclose, rel_tol=TOLERANCE),
    )
