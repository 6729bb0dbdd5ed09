"""Persistence images against GUDHI, which samples at pixel centres where rkpd integrates."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from gudhi.representations import PersistenceImage
from numpy.typing import NDArray

import rkpd
from peers.case import Case, Race
from peers.diagram_pairs import uniform

SIGMA = 0.1


def cases() -> Iterator[Case]:
    for side in (20, 50):
        label = f"1,000 diagrams of 100 bars, {side}^2"
        yield Case("persistence images", label, target=10, prepare=partial(race, side))


def race(side: int) -> Race:
    rng = np.random.default_rng(0)
    diagrams = [uniform(rng, 100) for _ in range(1_000)]
    centres = [0.5 / side, 1 - 0.5 / side]

    def ours(threads: int) -> NDArray[np.float64]:
        return rkpd.persistence_images(
            diagrams,
            resolution=side,
            weight="uniform",
            sigma=SIGMA,
            birth_range=(0, 1),
            persistence_range=(0, 1),
            threads=threads,
        ).values

    def theirs(_: int) -> NDArray[np.float64]:
        return PersistenceImage(SIGMA, resolution=[side, side], im_range=2 * centres).fit_transform(diagrams)

    def agree(masses: NDArray[np.float64], densities: NDArray[np.float64]) -> bool:
        sampled = densities.reshape(masses.shape).transpose(0, 2, 1) / side**2
        # The midpoint rule's error on a Gaussian, relative to its peak.
        return bool(np.abs(masses - sampled).max() < masses.max() / (12 * (side * SIGMA) ** 2))

    return Race(ours=ours, peers={"GUDHI": theirs}, agree=agree)
