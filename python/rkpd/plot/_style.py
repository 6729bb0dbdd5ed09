"""What all plots share."""

from typing import Any

try:
    from matplotlib.axes import Axes
except ImportError as error:
    raise ImportError("rkpd.plot needs matplotlib; install it, or rkpd with the extra [plot]") from error
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure
from matplotlib.transforms import ScaledTranslation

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


def expect(value: object, kind: type, name: str) -> None:
    if not isinstance(value, kind):
        raise TypeError(f"{name} is a {type(value).__name__}; it must be a {kind.__name__}")


def new_figure(**options: Any) -> Figure:
    import matplotlib.pyplot as plt  # Slow, and needless where the caller brings a figure.

    return plt.figure(**options)


def axes_or_new(ax: Axes | None, *, solid: bool = False) -> Axes:
    if ax is None:
        return new_figure(layout="compressed").add_subplot(projection="3d" if solid else None)
    expect(ax, Axes, "ax")
    return ax


def legend_below(ax: Axes) -> None:
    """Outside the axes, since a cloud can fill them."""
    if ax.get_legend_handles_labels()[0]:
        beneath = ax.transAxes + _points_down(ax, 30)
        ax.legend(
            loc="upper center", bbox_to_anchor=(0.5, 0), bbox_transform=beneath, ncols=3, frameon=False,
            fontsize="small", handletextpad=0.3, columnspacing=1,
        )  # fmt: skip


def _points_down(ax: Axes, points: float) -> ScaledTranslation:
    return ScaledTranslation(0, -points / 72, ax.figure.dpi_scale_trans)


def add_colourbar(colours: ScalarMappable, ax: Axes, label: str) -> None:
    """An inset follows the height of axes whose aspect is fixed."""
    slot = ax.inset_axes((1.17, 0.25, 0.025, 0.5) if ax.name == "3d" else (1.03, 0, 0.035, 1))
    ax.figure.colorbar(colours, cax=slot, label=label)
    slot.ticklabel_format(axis="y", scilimits=PLAIN_POWERS)
    slot.yaxis.set_offset_position("left")
