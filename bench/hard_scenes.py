"""More seeded clouds of known topology: other shapes, and clutter that is not uniform in a box."""

import itertools
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image
from scipy import ndimage

from scenes import Points, Rng, Shape, circle, two_rings


def region(rng: Rng, n: int, contains: Callable[[Points], np.ndarray]) -> Points:
    """Uniform points in the part of [-4, 4]^2 that `contains` selects, which must be a tenth or more."""
    points = rng.uniform(-4, 4, (20 * n, 2))
    return points[contains(points)][:n]


def wire(rng: Rng, n: int) -> Points:
    return circle(rng, n, 2.5, (0, 0), 0)


def figure_eight(rng: Rng, n: int) -> Points:
    return np.r_[circle(rng, n // 2, 1.4, (-1.4, 0), 0.06), circle(rng, n - n // 2, 1.4, (1.4, 0), 0.06)]


def nested_rings(rng: Rng, n: int) -> Points:
    return np.r_[circle(rng, n - n // 3, 3, (0, 0), 0.025), circle(rng, n // 3, 1.3, (0, 0), 0.05)]


def five_rings(rng: Rng, n: int) -> Points:
    centres = np.array([(0, 0), *itertools.product((-2.7, 2.7), repeat=2)])
    return circle(rng, n, 0.9, (0, 0), 0.06) + centres[np.arange(n) % 5]


def fading_ellipse(rng: Rng, n: int) -> Points:
    """Three times as dense at one end as at the other."""
    angle = rng.vonmises(0, 0.6, n)
    return np.c_[3 * np.cos(angle), 1.5 * np.sin(angle)] + rng.normal(0, 0.1, (n, 2))


def window(rng: Rng, n: int) -> Points:
    def on_frame(points: Points) -> np.ndarray:
        near, far = np.sort(np.abs(points), axis=1).T
        return (far < 3) & ((near < 0.25) | (far > 2.5))

    return region(rng, n, on_frame)


def button(rng: Rng, n: int) -> Points:
    """A filled disc with three holes."""
    holes = 1.7 * np.exp(2j * np.pi * np.arange(3) / 3)

    def on_disc(points: Points) -> np.ndarray:
        z = points @ np.array([1, 1j])
        return (np.abs(z) < 3.4) & (np.abs(z[:, None] - holes).min(axis=1) > 0.95)

    return region(rng, n, on_disc)


def torus(rng: Rng, n: int) -> Points:
    around, across = rng.uniform(0, 2 * np.pi, (2, 3 * n))
    radius = 2.4 + 1.2 * np.cos(across)
    points = np.c_[radius * np.cos(around), radius * np.sin(around), 1.2 * np.sin(across)]
    return points[rng.uniform(0, 3.6, 3 * n) < radius][:n] + rng.normal(0, 0.04, (n, 3))


def mixture_1d(rng: Rng, n: int) -> Points:
    part = rng.choice(3, (n, 1), p=(0.45, 0.3, 0.25))
    return rng.normal(np.array([-2.2, 0, 2])[part], np.array([0.3, 0.15, 0.25])[part])


def random_mixture(seed: int) -> Points:
    """Two to four Gaussian blobs with no clutter, of 200 to 10,000 points in all, in 1-D to 3-D."""
    rng = np.random.default_rng(seed)
    dim, blobs, n = rng.integers(1, 4), rng.integers(2, 5), int(10 ** rng.uniform(2.3, 4))
    shares = rng.dirichlet(np.full(blobs, 2))
    centres, widths = rng.uniform(-5, 5, (blobs, dim)), rng.uniform(0.5, 1.5, (blobs, 1))
    part = rng.choice(blobs, n, p=shares)
    return centres[part] + widths[part] * rng.normal(size=(n, dim))


def random_parts(seed: int) -> tuple[Points, list[int]]:
    """Two to four rings and blobs that lie apart, and the cloud's Betti numbers.

    Their radii and numbers of points differ by up to 20 times. Half of the clouds have some clutter.
    """
    rng = np.random.default_rng(seed)
    count, loops = int(rng.integers(2, 5)), 0
    discs: list[tuple[Points, float]] = []
    parts: list[Points] = []
    while len(parts) < count:
        radius, centre = 10 ** rng.uniform(-0.8, 0.5), rng.uniform(-12, 12, 2)
        if any(np.hypot(*(centre - other)) < 2 * (radius + reach) + 2 for other, reach in discs):
            continue
        discs.append((centre, radius))
        n, is_ring = int(10 ** rng.uniform(2.4, 3.7)), rng.random() < 0.5
        parts.append(
            centre + (circle(rng, n, radius, (0, 0), 0.05) if is_ring else rng.normal(0, radius / 2, (n, 2)))
        )
        loops += is_ring
    clutter = int(sum(map(len, parts)) * rng.choice([0, 0, 0.05, 0.3]))
    return np.vstack([*parts, rng.uniform(-16, 16, (clutter, 2))]), [count, loops]


def outline(image: Path) -> Shape:
    """The outer boundary of the largest white shape in a picture, with a little jitter."""
    parts = ndimage.label(np.pad(np.asarray(Image.open(image).convert("L")) > 127, 1))[0]
    mask = ndimage.binary_fill_holes(parts == np.bincount(parts[parts > 0]).argmax())
    pixels = np.argwhere(mask & ~ndimage.binary_erosion(mask))
    border = 6 * (pixels - (pixels.min(axis=0) + pixels.max(axis=0)) / 2) / np.ptp(pixels, axis=0).max()
    return Shape(lambda rng, n: rng.choice(border, n) + rng.normal(0, 0.02, (n, 2)), 1, 1)


def outlines(folder: Path) -> dict[str, Shape]:
    """The first picture of each of the paper's five MPEG-7 classes."""
    return {name: outline(folder / f"{name}-1.png") for name in ("beetle", "bone", "deer", "horse", "spring")}


def in_disc(rng: Rng, n: int) -> Points:
    return 1.25 * region(rng, n, lambda points: np.hypot(*points.T) < 4)


def in_notched_box(rng: Rng, n: int) -> Points:
    """A box less one corner: a region that is not convex."""
    return region(rng, n, lambda points: (points[:, 0] < 1.5) | (points[:, 1] > -0.5))


def sloping(rng: Rng, n: int) -> Points:
    """Three times as dense on the right as on the left."""
    return np.c_[4 * np.sqrt(rng.uniform(1, 9, n)) - 8, rng.uniform(-4, 4, n)]


def haze(rng: Rng, n: int) -> Points:
    return rng.normal(0, 2.5, (n, 2))


def heavy_tailed(rng: Rng, n: int) -> Points:
    """Student's t with three degrees of freedom."""
    return 2.5 * rng.normal(size=(n, 2)) / np.sqrt(rng.chisquare(3, (n, 1)) / 3)


def with_far_outliers(rng: Rng, n: int) -> Points:
    """Uniform, but one point in fifty lies in a box six times as wide."""
    return rng.uniform(-4, 4, (n, 2)) * np.where(np.arange(n) % 50 == 0, 6, 1)[:, None]


OTHER_SHAPES = {
    "wire": Shape(wire, 1, 1),
    "figure_eight": Shape(figure_eight, 1, 2),
    "nested_rings": Shape(nested_rings, 1, 2),
    "five_rings": Shape(five_rings, 1, 5),
    "fading_ellipse": Shape(fading_ellipse, 1, 1),
    "window": Shape(window, 1, 4),
    "button": Shape(button, 1, 3),
    "torus": Shape(torus, 1, 2),
    "mixture_1d": Shape(mixture_1d, 0, 3),
}

OTHER_CLUTTER = {
    noise.__name__: Shape(two_rings, 1, 2, noise)
    for noise in (in_disc, in_notched_box, sloping, haze, heavy_tailed, with_far_outliers)
}
