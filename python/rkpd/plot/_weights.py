"""The cloud, coloured by weight."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from rkpd._filter import FilterFunction
from rkpd.plot._style import add_colourbar, legend_below
from rkpd.plot._view import open_view

_REJECTED = "#E8A09A"
_LABEL = "weight / mean weight"


def weights(f: FilterFunction, *, labels: Sequence[str] | None = None, ax: Axes | None = None) -> Axes:
    """The points, coloured by their weights in the fit. `labels` names the coordinates."""
    view = open_view(f, ax, labels)
    ax = view.ax
    relative = f.weights[view.rows] * view.total
    where = np.column_stack([view.points, relative]) if view.dim == 1 else view.points

    if rejected := int(np.count_nonzero(f.weights == 0)):
        name = "rejected" if np.count_nonzero(getattr(f, "rejected", ())) == rejected else "weight 0"
        label = f"{name}: {rejected:,} point{'s' * (rejected > 1)} ({100 * rejected / view.total:.3g}%)"
        view.scatter(where[relative == 0], color=_REJECTED)
        ax.plot([], [], "o", color=_REJECTED, markersize=4, label=label)
    kept = relative > 0
    highest = float(relative.max()) or 1.0
    dots = view.scatter(where[kept], c=relative[kept], cmap="viridis_r", vmin=0, vmax=highest)
    if view.dim == 1:
        ax.set_ylabel(_LABEL)
        ax.set_ylim(-0.05 * highest, 1.1 * highest)
    else:
        add_colourbar(dots, ax, _LABEL)
    view.remark(sampled=True)
    legend_below(ax)
    return ax
