"""One timed comparison between rkpd and its peers.

def cases():
    for n in (10**5, 10**6):
        yield Case("sigma(5)", f"{n:,} points", target=2, prepare=partial(race, n))


def race(n):
    points = ...
    return Race(
        ours=lambda threads: rkpd.knn_bandwidth(points, 5, threads=threads),
        peers={"cKDTree": lambda threads: baseline.knn_bandwidth(points, 5, threads)},
        agree=math.isclose,
    )
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

type Runner = Callable[[int], Any]  # does the whole work on this many threads, and returns its result


@dataclass(frozen=True)
class Race:
    ours: Runner
    peers: Mapping[str, Runner]  # the fastest counts
    agree: Callable[[Any, Any], bool]  # of our result and each peer's; it is not timed


@dataclass(frozen=True)
class Case:
    work: str  # the cases of one work share a target
    label: str  # the input
    target: float  # for the geometric mean of the peer's time over ours
    prepare: Callable[[], Race]  # builds the input, only if the case is run
    floor: float = 1.0  # for each single ratio
