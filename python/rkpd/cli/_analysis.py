"""From points to significant features."""

from argparse import Namespace
from collections.abc import Callable
from dataclasses import dataclass

from rkpd._confidence import ConfidenceBand
from rkpd._diagram import Diagram
from rkpd._dtm import dtm
from rkpd._filter import FilterFunction
from rkpd._fit import kde, kernel_distance, robust_kde
from rkpd.cli._options import METHODS
from rkpd.cli._read import Cloud

_FITS: dict[str, Callable[..., FilterFunction]] = {
    "robust-kde": robust_kde,
    "kde": kde,
    "kernel-distance": kernel_distance,
    "dtm": dtm,
}
_MOST_COORDINATES = 4


@dataclass(frozen=True)
class Analysis:
    options: Namespace
    cloud: Cloud
    fit: FilterFunction
    diagram: Diagram
    band: ConfidenceBand
    significant: Diagram


def analyse(cloud: Cloud, options: Namespace) -> Analysis:
    if len(cloud.labels) > _MOST_COORDINATES:
        raise ValueError(
            f"--columns names {len(cloud.labels)} columns; diagrams take at most {_MOST_COORDINATES}"
        )
    threads = options.threads
    settings = {
        name: value for name in METHODS[options.method] if (value := getattr(options, name)) is not None
    }
    fit = _FITS[options.method](cloud.points, sample_weight=cloud.sample_weight, threads=threads, **settings)
    diagram = fit.diagram(max_dim=options.max_dim, threads=threads)
    band = fit.confidence_band(alpha=options.alpha, seed=options.seed, threads=threads)
    return Analysis(options, cloud, fit, diagram, band, diagram.significant(band))
