"""The diagram and the barcode."""

from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from rkpd._arguments import Array, as_integer, check_type
from rkpd._confidence import ConfidenceBand
from rkpd._diagram import Diagram
from rkpd._subset import which_are_in
from rkpd.plot._style import PLAIN_POWERS, axes_or_new, colour, dimension_name, marker

# Beyond this many markers, a PDF or SVG is smaller and quicker with them as a bitmap.
_MOST_VECTOR_MARKERS = 2000
_FAINT = 0.35


@dataclass(frozen=True)
class _Levels:
    """The range of levels shown. It follows the finite ends, and an infinite end is drawn on its edge."""

    lower: float
    upper: float
    infinite_below: bool
    infinite_above: bool

    @classmethod
    def of(cls, d: Diagram) -> _Levels:
        ends = np.concatenate([np.empty(0), *(d[dim].ravel() for dim in d.dims)])
        finite = ends[np.isfinite(ends)]
        lower, upper = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 1.0)
        span = upper - lower or abs(upper) or 1.0
        below, above = bool((ends == -np.inf).any()), bool((ends == np.inf).any())
        return cls(
            lower - span * (0.15 if below else 0.04), upper + span * (0.15 if above else 0.04), below, above
        )

    def clip(self, bars: Array) -> Array:
        return np.clip(bars, self.lower, self.upper)

    def mark(self, axis: Axis, *, below: bool = True, above: bool = True) -> None:
        """Labels the edges that stand for infinity."""
        below, above = below and self.infinite_below, above and self.infinite_above
        if not (below or above):
            axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
            return
        clear = 0.1 * (self.upper - self.lower)
        lower, upper = self.lower + clear * below, self.upper - clear * above
        locator = MaxNLocator(7, steps=[1, 2, 5, 10])
        ticks = {float(t): f"{t:.10g}" for t in locator.tick_values(lower, upper) if lower <= t <= upper}
        ticks |= {self.lower: "\u2212\u221e"} if below else {}
        ticks |= {self.upper: "\u221e"} if above else {}
        axis.set_ticks(list(ticks), list(ticks.values()))


def diagram(d: Diagram, *, band: ConfidenceBand | None = None, ax: Axes | None = None) -> Axes:
    """The rows of `d` as points. A band is shaded, and the points inside it are faint."""
    check_type(d, "d", Diagram)
    significant = _significance(d, band)
    ax = axes_or_new(ax)
    levels = _Levels.of(d)
    limits = (levels.lower, levels.upper)
    ax.plot(limits, limits, color="0.4", linewidth=0.8)
    for dim in d.dims:
        bars, strong = levels.clip(d[dim]), significant[dim]
        count = f"{len(bars):,}" if band is None else f"{strong.sum():,} of {len(bars):,}"
        for shown, size, alpha, label in (
            (bars[~strong], 3.5, _FAINT, None),
            (bars[strong], 6, 0.85, f"{dimension_name(dim)}: {count}"),
        ):
            ax.plot(
                *shown.T, marker(dim), color=colour(dim), markersize=size, markeredgewidth=0, alpha=alpha,
                label=label, clip_on=False, zorder=3, in_layout=False,
                rasterized=len(shown) > _MOST_VECTOR_MARKERS,
            )  # fmt: skip
    if band is not None:
        _shade(ax, d, band, levels)
    low, high = ("death", "birth") if d.superlevel else ("birth", "death")
    ax.set(xlim=limits, ylim=limits, xlabel=low, ylabel=high, aspect="equal")
    ax.ticklabel_format(scilimits=PLAIN_POWERS)
    levels.mark(ax.xaxis, above=False)
    levels.mark(ax.yaxis, below=False)
    if d.dims:
        title = None if band is None else "significant"
        ax.legend(
            loc="lower right",
            title=title,
            title_fontsize="small",
            fontsize="small",
            frameon=False,
            handletextpad=0.3,
        )
    return ax


def barcode(
    d: Diagram, *, band: ConfidenceBand | None = None, max_bars: int = 20, ax: Axes | None = None
) -> Axes:
    """The longest bars of each dimension. Those inside a band come last, and are faint."""
    check_type(d, "d", Diagram)
    as_integer(max_bars, "max_bars", least=1)
    significant = _significance(d, band)
    ax = axes_or_new(ax)
    levels = _Levels.of(d)
    top, middles, labels = 0, [], []
    for dim in d.dims:
        chosen = np.argsort(~significant[dim], kind="stable")[:max_bars]
        bars, strong = levels.clip(d[dim][chosen]), significant[dim][chosen]
        height = max(len(bars), 4)  # Room for the label.
        rows = top + (height - len(bars)) / 2 + np.arange(len(bars))
        for shown, alpha in ((strong, 1.0), (~strong, _FAINT)):
            lows, highs = bars[shown].T
            ax.barh(rows[shown], highs - lows, 0.7, lows, color=colour(dim), alpha=alpha)
        if dim:
            ax.axhline(top - 1.5, color="0.8", linewidth=0.8)
        count = f"\nfirst {len(bars)}\nof {len(d[dim]):,}" if len(bars) < len(d[dim]) else ""
        middles.append(top + (height - 1) / 2)
        labels.append(f"H{dim}{count}" if len(bars) else f"H{dim}\nnone")
        top += height + 2
    ax.set_yticks(middles, labels)
    ax.tick_params(axis="y", length=0)
    direction = "right" if d.superlevel else "left"
    ax.set(
        xlim=(levels.lower, levels.upper), ylim=(top - 1, -1.5), xlabel=f"level (born at the {direction} end)"
    )
    ax.ticklabel_format(axis="x", scilimits=PLAIN_POWERS)
    levels.mark(ax.xaxis)
    return ax


def _significance(d: Diagram, band: ConfidenceBand | None) -> list[NDArray[np.bool_]]:
    return which_are_in(d, d if band is None else d.significant(band))


def _shade(ax: Axes, d: Diagram, band: ConfidenceBand, levels: _Levels) -> None:
    # Filter functions are not negative, and the band's edge can be steep near zero.
    start = max(levels.lower, 0.0)
    lows = start + (levels.upper - start) * np.linspace(0, 1, 200) ** 2
    edges = [levels.clip(band.threshold(lows, dim)) for dim in d.dims]
    label = f"{100 * (1 - band.alpha):g}% band"
    # Where each dimension has its own edge, the shade is darker below more of them.
    distinct = np.unique(edges, axis=0)
    for index, edge in enumerate(distinct):
        ax.fill_between(
            lows, lows, edge, color="black", alpha=0.08, linewidth=0, label=None if index else label
        )
    for dim, edge in enumerate(edges if len(distinct) > 1 else ()):
        ax.plot(
            lows, np.where(edge < levels.upper, edge, np.nan), color=colour(dim), linewidth=0.7, alpha=0.7
        )
