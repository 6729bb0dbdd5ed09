"""Which part of a cloud a plot shows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from rkpd._arguments import Array, check_type
from rkpd._filter import FilterFunction
from rkpd.plot._style import axes_or_new

# More markers than this only paint over each other.
MOST_POINTS = 30_000
# A share of the points is left outside the view if the rest then appear this many times larger.
_TRIMS = ((0.002, 3), (0.01, 8), (0.1, 50), (0.25, 1000))
_MOST_ELONGATED = 10
_THIN = 0.2


@dataclass(frozen=True)
class View:
    """The leading coordinates of a cloud, in a window that far outliers do not stretch."""

    ax: Axes
    lower: Array
    upper: Array
    rows: NDArray[np.intp]  # Of the points to draw, in random order.
    points: Array
    outside: int
    total: int
    projected: bool

    @property
    def dim(self) -> int:
        return len(self.lower)

    def scatter(self, points: Array, **colours: Any) -> PathCollection:
        style: dict[str, Any] = {
            "s": np.clip(12_000 / len(self.rows), 1, 16),
            "linewidths": 0,
            "rasterized": True,
        }
        if self.dim == 3:
            style["depthshade"] = False  # It would falsify the colours.
        return self.ax.scatter(*points.T, **style, **colours)  # type: ignore[misc]

    def contains(self, points: Array) -> NDArray[np.bool_]:
        return _inside(points[:, : self.dim], self.lower, self.upper)

    def remark(self, *, sampled: bool) -> None:
        """Says what is not shown."""
        remarks = (
            [f"{self.outside:,} far point{'s' * (self.outside > 1)} out of view"] if self.outside else []
        )
        if sampled and len(self.rows) < self.total - self.outside:
            remarks.append(f"{len(self.rows):,} of {self.total:,} points drawn")
        if self.projected:
            remarks.append(f"first {self.dim} coordinates")
        box = {"facecolor": "white", "alpha": 0.8, "linewidth": 0, "pad": 1.5}
        write = getattr(self.ax, "text2D", self.ax.text)
        if remarks:
            write(
                0.01,
                0.01,
                "\n".join(remarks),
                transform=self.ax.transAxes,
                va="bottom",
                size="x-small",
                bbox=box,
            )


def open_view(f: FilterFunction, ax: Axes | None, labels: Sequence[str] | None) -> View:
    """Sets up the axes. Flat axes show two coordinates and 3-D ones three."""
    check_type(f, "f", FilterFunction)
    points = f.points
    names = _axis_names(labels, points.shape[1])
    if ax is not None and getattr(ax, "name", "") == "3d" and points.shape[1] < 3:
        raise ValueError(f"ax is 3-D but the points are {points.shape[1]}-D; pass flat axes")
    ax = axes_or_new(ax, solid=ax is None and is_solid(points))
    points = points[:, : 3 if ax.name == "3d" else 2]

    lower, upper = _window(points)
    inside = np.flatnonzero(_inside(points, lower, upper))
    rows = np.random.default_rng(0).choice(inside, min(len(inside), MOST_POINTS), replace=False)
    lower, upper = _padded(lower, upper, getattr(f, "bandwidth", 0.0))
    _frame(ax, lower, upper, names)
    return View(
        ax, lower, upper, rows, points[rows], len(points) - len(inside), len(points), len(lower) < len(names)
    )


def is_solid(points: Array) -> bool:
    """Whether the cloud needs 3-D axes. A thin slab is clearer from above."""
    if points.shape[1] < 3:
        return False
    lower, upper = _window(points[:, :3])
    size = upper - lower
    return bool(size[2] > _THIN * size[:2].min())


def _axis_names(labels: Sequence[str] | None, dim: int) -> list[str]:
    if labels is None:
        return list("xyz"[:dim]) if dim <= 3 else [f"coordinate {axis}" for axis in range(dim)]
    if isinstance(labels, str) or len(labels) != dim:
        raise ValueError(f"labels is {labels!r}; it must be a list of {dim} names, one for each coordinate")
    return [str(label) for label in labels]


def _inside(points: Array, lower: Array, upper: Array) -> NDArray[np.bool_]:
    tests = [
        (column >= low) & (column <= high) for column, low, high in zip(points.T, lower, upper, strict=True)
    ]
    return np.asarray(np.logical_and.reduce(tests))


def _box(points: Array) -> tuple[Array, Array]:
    return np.array([column.min() for column in points.T]), np.array([column.max() for column in points.T])


def _window(points: Array) -> tuple[Array, Array]:
    sample = np.sort(points[:: max(1, len(points) // MOST_POINTS)], axis=0)
    lower, upper = _box(points)
    for share, zoom in _TRIMS:
        trimmed = int(np.ceil(share * len(sample)))
        if len(sample) <= 2 * trimmed + 1:
            continue
        low, high = sample[trimmed], sample[-1 - trimmed]
        extent = (high - low).max()
        if 0 < zoom * extent < (upper - lower).max():
            reach = extent * (0.25 + 10 * share)  # What was trimmed from the bulk itself comes back.
            near = _inside(points, low - reach, high + reach)
            lower, upper = _box(points[near]) if near.any() else (lower, upper)
    return lower, upper


def _padded(lower: Array, upper: Array, bandwidth: float) -> tuple[Array, Array]:
    size = upper - lower
    least = np.where(
        size > 0, 0.03 * size, 0.1 * size.max() or 3 * bandwidth or max(1, np.abs(upper).max() / 100)
    )
    margin = np.maximum(least, np.minimum(2 * bandwidth, 0.25 * size.max()))
    return lower - margin, upper + margin


def _frame(ax: Axes, lower: Array, upper: Array, names: list[str]) -> None:
    for axis, low, high, name in zip("xyz", lower, upper, names, strict=False):
        getattr(ax, f"set_{axis}lim")(low, high)
        getattr(ax, f"set_{axis}label")(name, parse_math=False, usetex=False)
    # Kernels are round, so the axes keep one scale unless that would leave a sliver.
    size = np.maximum(upper - lower, (upper - lower).max() / _MOST_ELONGATED)
    if len(size) == 2:
        ax.set_box_aspect(size[1] / size[0])
    if len(size) == 3:
        ax.set_box_aspect(size, zoom=0.88)  # type: ignore[arg-type, call-arg]
        ax.computed_zorder = False  # type: ignore[attr-defined]  # Features stay in front of the points.
        ax.tick_params(labelsize="small", pad=0)
    for axis, share in zip("xyz", size / size.max(), strict=False):
        ticks = max(2, round((5 if len(size) == 3 else 7) * share))
        getattr(ax, f"{axis}axis").set_major_locator(MaxNLocator(ticks, steps=[1, 2, 5, 10]))
