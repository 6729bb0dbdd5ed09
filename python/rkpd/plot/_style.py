"""What all plots share."""

from typing import Any

try:
    from matplotlib.axes import Axes
except ImportError as error:
    raise ImportError("rkpd.plot needs matplotlib; install it, or rkpd with the extra [plot]") from error
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import ScaledTranslation

from rkpd._arguments import check_type

# From Okabe and Ito's palette, which stays distinct under colour blindness.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7")
_MARKERS = ("o", "^", "s", "D")
_NAMES = ("components", "loops", "voids")
PLAIN_POWERS = (-3, 4)  # Beyond these, tick labels share a power of ten.


def colour(dim: int) -> str:
    return _COLOURS[dim % len(_COLOURS)]


def marker(dim: int) -> str:
    return _MARKERS[dim % len(_MARKERS)]


def dimension_name(dim: int) -> str:
    return f"H{dim} {_NAMES[dim]}" if dim < len(_NAMES) else f"H{dim}"


def value_name(superlevel: bool) -> str:
    return "density" if superlevel else "distance"


def new_figure(**options: Any) -> Figure:
    import matplotlib.pyplot as plt  # Slow, and needless where the caller brings a figure.

    return plt.figure(**options)


def axes_or_new(ax: Axes | None, *, solid: bool = False) -> Axes:
    if ax is None:
        return new_figure(layout="compressed").add_subplot(projection="3d" if solid else None)
    check_type(ax, "ax", Axes)
    return ax


def legend_below(ax: Axes) -> None:
    """Outside the axes, since a cloud can fill them."""
    if ax.get_legend_handles_labels()[0]:
        inches = 0.7 if ax.name == "3d" else 0.42  # Past the labels, and any colour bar.
        beneath = ax.transAxes + ScaledTranslation(0, -inches, ax.figure.dpi_scale_trans)
        ax.legend(
            loc="upper center", bbox_to_anchor=(0.5, 0), bbox_transform=beneath, ncols=3, frameon=False,
            fontsize="small", handletextpad=0.3, columnspacing=1,
        )  # fmt: skip


def add_colourbar(colours: ScalarMappable, ax: Axes, label: str) -> None:
    """An inset follows the height of axes whose aspect is fixed. 3-D axes have their labels on the right."""
    solid = ax.name == "3d"
    slot = ax.inset_axes((0.2, -0.07, 0.6, 0.025) if solid else (1.03, 0, 0.035, 1))
    values = colours.get_array()
    clipped = values is not None and values.size and values.max() > colours.get_clim()[1]
    orientation = "horizontal" if solid else "vertical"
    ax.figure.colorbar(
        colours, slot, label=label, orientation=orientation, extend="max" if clipped else "neither"
    )
    slot.ticklabel_format(axis="x" if solid else "y", scilimits=PLAIN_POWERS)
    if solid:
        slot.xaxis.set_major_locator(MaxNLocator(2, steps=[1, 2, 5, 10]))
    slot.yaxis.set_offset_position("left")
