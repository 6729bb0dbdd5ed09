"""A filter function, with its features drawn on it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap, Normalize, PowerNorm
from matplotlib.patheffects import withStroke
from mpl_toolkits.mplot3d.art3d import Poly3DCollection

from rkpd._arguments import Array, check_type
from rkpd._diagram import Diagram
from rkpd._filter import FilterFunction
from rkpd._grid import Grid
from rkpd.plot._style import add_colourbar, colour, legend_below, value_name
from rkpd.plot._view import View, open_view

_MOST_PEAKS = 1000
_MOST_CYCLES = 50
_MOST_NUMBERED = 12
_PIXELS = {1: (2000,), 2: (500, 500)}


def density(
    f: FilterFunction,
    features: Diagram | None = None,
    *,
    labels: Sequence[str] | None = None,
    ax: Axes | None = None,
    threads: int | None = None,
) -> Axes:
    """The values of `f`, with the components, loops and voids of `features`: by default the significant ones.

    From three dimensions up, the values colour the points. `labels` names the coordinates.
    """
    check_type(f, "f", FilterFunction)
    if features is None:
        features = f.diagram(threads=threads).significant(f.confidence_band(seed=0, threads=threads))
    check_type(features, "features", Diagram)
    if not features.has_locations:
        raise ValueError("features has no locations; pass a diagram that comes from f.diagram()")
    view = open_view(f, ax, labels)
    as_points = f.points.shape[1] > 2
    if as_points:
        _draw_points(view, f, features.superlevel, threads)
    else:
        _draw_function(view, f, features.superlevel, threads)
    _draw_components(view, features, threads)
    for dim in features.dims[1 : view.dim]:
        _draw_cycles(view, features, dim, threads)
    view.remark(sampled=as_points)
    legend_below(view.ax)
    return view.ax


def _colours(values: Array, at_points: Array, superlevel: bool) -> dict[str, Any]:
    """Dark where the points are. A few high peaks would hide the rest on a linear scale."""
    if not superlevel:
        return {"cmap": "bone", "norm": Normalize(values.min(), values.max())}
    peak = values.max() or 1.0
    if np.median(at_points) > peak / 3:
        return {"cmap": "bone_r", "norm": Normalize(0, peak)}
    return {"cmap": "bone_r", "norm": PowerNorm(0.5, 0, np.quantile(at_points, 0.85) or peak)}


def _draw_function(view: View, f: FilterFunction, superlevel: bool, threads: int | None) -> None:
    shape = np.array(_PIXELS[view.dim])
    step = (view.upper - view.lower) / shape
    grid = Grid(view.lower + step / 2, step, shape.tolist())
    values = f.on_grid(grid, threads=threads)
    pixels = tuple(np.minimum(((view.points - view.lower) / step).astype(np.intp), shape - 1).T)
    if step.max() > getattr(f, "bandwidth", np.inf):  # Narrow peaks fall between the pixels.
        extreme = np.maximum if superlevel else np.minimum
        extreme.at(values, pixels, f(view.points, threads=threads))
    if view.dim == 1:
        view.ax.plot(grid.axes[0], values, color="0.2", linewidth=1)
        view.ax.set_ylabel(value_name(superlevel))
        return
    at_points = values[pixels]
    extent = (view.lower[0], view.upper[0], view.lower[1], view.upper[1])
    image = view.ax.imshow(
        values.T, origin="lower", extent=extent, aspect="auto", **_colours(values, at_points, superlevel)
    )
    add_colourbar(image, view.ax, value_name(superlevel))


def _draw_points(view: View, f: FilterFunction, superlevel: bool, threads: int | None) -> None:
    values = f(f.points[view.rows], threads=threads)
    shades = colormaps["bone"](np.linspace(0, 0.85, 256))  # White points would vanish.
    colours = _colours(values, values, superlevel) | {
        "cmap": ListedColormap(shades[::-1] if superlevel else shades)
    }
    order = np.argsort(values if superlevel else -values)  # The darkest on top.
    add_colourbar(
        view.scatter(view.points[order], c=values[order], **colours), view.ax, value_name(superlevel)
    )


def _label(name: str, drawn: int, count: int) -> str:
    return f"{count} {name}{'s' * (count > 1)}" if drawn == count else f"{drawn} of {count:,} {name}s"


def _draw_components(view: View, features: Diagram, threads: int | None) -> None:
    if not features.dims or not len(features[0]):
        return
    peaks = features.birth_locations(0, threads=threads)[:_MOST_PEAKS, : view.dim]
    visible = view.contains(peaks)
    where = np.column_stack([peaks, features.births(0)[:_MOST_PEAKS]]) if view.dim == 1 else peaks
    size = 6 if len(peaks) <= _MOST_NUMBERED else 4
    label = _label("component", int(visible.sum()), len(features[0]))
    view.ax.plot(
        *where[visible].T,
        "o",
        color=colour(0),
        markeredgecolor="white",
        markersize=size,
        zorder=5,
        label=label,
    )


def _draw_cycles(view: View, features: Diagram, dim: int, threads: int | None) -> None:
    count = len(features[dim])
    cycles = [features.cycle(dim, i, threads=threads) for i in range(min(count, _MOST_CYCLES))]
    cycles = [cycle for cycle in cycles if view.contains(cycle.vertices).any()]
    outline = [withStroke(linewidth=2.6, foreground="white")]
    for cycle in cycles:
        vertices = cycle.vertices[:, : view.dim]
        if dim == 1:
            view.ax.plot(*vertices.T, color=colour(dim), linewidth=1.5, path_effects=outline, zorder=4)
        else:
            surface = Poly3DCollection(vertices[cycle.faces], facecolors=colour(dim), alpha=0.2, linewidths=0)
            surface.set_rasterized(True)
            view.ax.add_collection(surface, autolim=False)
    if view.dim == 2 and count <= _MOST_NUMBERED:
        for index, (x, y) in enumerate(features.death_locations(dim, threads=threads)[:, :2]):
            view.ax.annotate(
                f"#{index}", (x, y), ha="center", va="center", color=colour(dim), path_effects=outline
            )
    if count:
        label = _label("loop" if dim == 1 else "void", len(cycles), count)
        view.ax.plot([], [], "-" if dim == 1 else "s", color=colour(dim), label=label)
