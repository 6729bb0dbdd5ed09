"""All plots of a fit in one figure."""

from collections.abc import Sequence

from matplotlib.figure import Figure

from rkpd._arguments import check_type
from rkpd._confidence import ConfidenceBand
from rkpd._diagram import Diagram
from rkpd._filter import FilterFunction
from rkpd.plot._bars import barcode, diagram
from rkpd.plot._density import density
from rkpd.plot._style import new_figure, value_name
from rkpd.plot._view import is_solid
from rkpd.plot._weights import weights

SIZE = (11, 9)


def overview(
    f: FilterFunction,
    d: Diagram | None = None,
    *,
    band: ConfidenceBand | None = None,
    labels: Sequence[str] | None = None,
    figure: Figure | None = None,
    threads: int | None = None,
) -> Figure:
    """The weights, the function with its significant features, the diagram and the barcode.

    `d` defaults to `f.diagram()` and `band` to `f.confidence_band(seed=0)`. `labels` names the coordinates.
    """
    check_type(f, "f", FilterFunction)
    d = f.diagram(threads=threads) if d is None else d
    check_type(d, "d", Diagram)
    band = f.confidence_band(seed=0, threads=threads) if band is None else band
    features = d.significant(band)
    figure = new_figure(figsize=SIZE, layout="none") if figure is None else figure
    check_type(figure, "figure", Figure)

    # Fixed margins: matplotlib's layout engines crop the labels of axes with a fixed aspect, and draw twice.
    cells = figure.add_gridspec(2, 2, left=0.08, right=0.91, bottom=0.07, top=0.95, wspace=0.5, hspace=0.4)
    projection = "3d" if is_solid(f.points) else None
    cloud, function = (figure.add_subplot(cells[0, column], projection=projection) for column in (0, 1))
    weights(f, labels=labels, ax=cloud).set_title("Weights")
    density(f, features, labels=labels, ax=function, threads=threads)
    function.set_title(f"{value_name(d.superlevel).capitalize()} and significant features")
    diagram(d, band=band, ax=figure.add_subplot(cells[1, 0])).set_title("Persistence diagram")
    barcode(d, band=band, ax=figure.add_subplot(cells[1, 1])).set_title("Barcode")
    return figure
