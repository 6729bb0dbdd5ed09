"""Seeded pairs of diagrams, each kind hard for a distance in its own way."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

type Bars = NDArray[np.float64]
Rng = np.random.Generator


def uniform(rng: Rng, n: int) -> Bars:
    return np.cumsum(rng.random((n, 2)), axis=1)


def density(rng: Rng, n: int) -> Bars:
    """A few prominent bars among many tiny ones, at levels near 1e-3."""
    persistence = np.r_[rng.uniform(0.5, 1, 3), rng.exponential(0.01, n - 3)]
    return 1e-3 * np.cumsum(np.c_[rng.random(n), persistence], axis=1)


def equal_births(rng: Rng, n: int) -> Bars:
    """As in dimension 0 of a Rips filtration."""
    return np.c_[np.zeros(n), rng.gamma(3, 1, n)]


def blob(rng: Rng, n: int) -> Bars:
    """Far from the diagonal, so that every bar needs a partner."""
    return rng.normal((0, 12), 1, (n, 2))


def jittered(rng: Rng, bars: Bars, deviation: float) -> tuple[Bars, Bars]:
    return bars, rng.permutation(np.sort(bars + rng.normal(0, deviation, bars.shape), axis=1))


def shifted(rng: Rng, bars: Bars, shift: float) -> tuple[Bars, Bars]:
    return bars, rng.permutation(bars + np.array([0, shift]))


KINDS: dict[str, Callable[[Rng, int], tuple[Bars, Bars]]] = {
    "uniform": lambda rng, n: (uniform(rng, n), uniform(rng, n)),
    "uniform, near": lambda rng, n: jittered(rng, uniform(rng, n), 0.003),
    "uniform, far": lambda rng, n: (uniform(rng, n), 1.25 * uniform(rng, n)),
    "density": lambda rng, n: (density(rng, n), density(rng, n)),
    "density, near": lambda rng, n: jittered(rng, density(rng, n), 1e-6),
    "equal births": lambda rng, n: (equal_births(rng, n), equal_births(rng, n)),
    "blob": lambda rng, n: (blob(rng, n), blob(rng, n)),
    "blob, shifted": lambda rng, n: shifted(rng, blob(rng, n), 2),
    "ties": lambda rng, n: (np.ceil(20 * uniform(rng, n)), np.ceil(22 * uniform(rng, n))),
    "uneven sizes": lambda rng, n: (uniform(rng, n), uniform(rng, n // 10)),
}
