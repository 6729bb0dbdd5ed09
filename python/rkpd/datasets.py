"""Seeded example clouds, after the experiments of Vishwanath et al. (2020).

Each function returns an array whose first `n` rows are the signal. Then come `round(clutter * n)` rows of
uniform noise. `seed` is anything that `numpy.random.default_rng` takes, including a generator.
"""

import numpy as np
from numpy.typing import ArrayLike

from rkpd._arguments import Array, as_array, as_integer, as_number

__all__ = ["annulus", "circle", "outline", "random_circles", "two_rings"]

type Seed = int | np.random.Generator | None


def circle(
    n: int, *, radius: float = 1, centre: ArrayLike = (0, 0), spread: float = 0, seed: Seed = None
) -> Array:
    """A circle with no clutter. `spread` is the standard deviation of the radius, as a share of it."""
    rng = np.random.default_rng(seed)
    middle = as_array(centre, "centre")
    if middle.shape != (2,) or not np.isfinite(middle).all():
        raise ValueError(f"centre is {centre!r}; it must be two finite numbers")
    directions = _directions(rng, as_integer(n, "n", least=0))
    return middle + _amount(radius, "radius") * rng.normal(1, _amount(spread, "spread"), (n, 1)) * directions


def two_rings(n: int = 1000, *, clutter: float = 0.4, seed: Seed = None) -> Array:
    """Section 5.1: rings of radius 2 at (-1, -1) and of radius 1 at (2, 2), with clutter in [-4, 4]^2."""
    rng = np.random.default_rng(seed)
    large = circle(as_integer(n, "n", least=0) - n // 3, radius=2, centre=(-1, -1), spread=0.1, seed=rng)
    small = circle(n // 3, radius=1, centre=(2, 2), spread=0.07, seed=rng)
    return _add_clutter(rng, np.concatenate([large, small]), clutter, -4, 4)


def annulus(n: int = 400, *, clutter: float = 0.375, seed: Seed = None) -> Array:
    """Section 5.2: uniform between radii 4 and 5, with clutter in [-6, 6]^2."""
    rng = np.random.default_rng(seed)
    signal = _directions(rng, as_integer(n, "n", least=0)) * np.sqrt(rng.uniform(4**2, 5**2, (n, 1)))
    return _add_clutter(rng, signal, clutter, -6, 6)


def random_circles(count: int, n: int = 500, *, clutter: float = 0.5, seed: Seed = None) -> Array:
    """Section 5.3: `count` circles with centres in [0, 2]^2 and radii from 0.5 to 1.

    They are sampled evenly by length. The clutter is in [-1, 3]^2.
    """
    as_integer(count, "count", least=1)
    rng = np.random.default_rng(seed)
    centres, radii = rng.uniform(0, 2, (count, 2)), rng.uniform(0.5, 1, count)
    which = rng.choice(count, as_integer(n, "n", least=0), p=radii / radii.sum())
    return _add_clutter(rng, centres[which] + radii[which, None] * _directions(rng, n), clutter, -1, 3)


def outline(image: ArrayLike, n: int = 500, *, clutter: float = 0.15, seed: Seed = None) -> Array:
    """Section 5.4: the edge of the non-zero pixels of a 2-D image, upright, with clutter over the image.

    The image's longer side becomes [0, 1].
    """
    pixels = as_array(image, "image")
    if pixels.ndim != 2 or not pixels.any() or np.isnan(pixels).any():
        raise ValueError(f"image has shape {pixels.shape}; it must be 2-D, with a non-zero pixel and no NaN")
    # The padding closes a shape that touches the border.
    inside = np.pad(pixels[::-1].T != 0, 1)
    surrounded = inside[2:, 1:-1] & inside[:-2, 1:-1] & inside[1:-1, 2:] & inside[1:-1, :-2]
    edge = np.argwhere(inside[1:-1, 1:-1] & ~surrounded)
    rng = np.random.default_rng(seed)
    signal = edge[rng.integers(len(edge), size=as_integer(n, "n", least=0))] + rng.random((n, 2))
    return _add_clutter(rng, signal, clutter, 0, surrounded.shape) / float(max(pixels.shape))


def _directions(rng: np.random.Generator, n: int) -> Array:
    angle = rng.uniform(0, 2 * np.pi, n)
    return np.column_stack([np.cos(angle), np.sin(angle)])


def _add_clutter(
    rng: np.random.Generator, signal: Array, clutter: float, low: float, high: float | tuple[int, ...]
) -> Array:
    noise = rng.uniform(low, high, (round(_amount(clutter, "clutter") * len(signal)), 2))
    return np.concatenate([signal, noise])


def _amount(value: float, name: str) -> float:
    if not 0 <= as_number(value, name) < np.inf:
        raise ValueError(f"{name} is {value}; it must be finite and not negative")
    return value
