"""What the two learning experiments share: from clouds to persistence images to an error for each method."""

from collections.abc import Callable, Sequence

import common
import numpy as np
from common import Array, Method
from matplotlib.axes import Axes

import rkpd

RESOLUTION = 20
WEIGHTS = ("uniform", "persistence")  # the authors', and that of Adams et al.
SMOOTHING = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5)  # the image's bandwidth h, as a share of the longest bar
HEADER = [f"{column}, {weight} weight" for weight in WEIGHTS for column in ("Best h", "Mean over h")]
# One bandwidth for all clouds, the median of their defaults, as `rkpd.sklearn.RobustPersistence` takes.
SHARED = Method("Shared default", "tab:purple", rkpd.Hampel(), own_bandwidth=True)
METHODS = (*common.METHODS, SHARED)

type Diagrams = Sequence[rkpd.Diagram]


def diagrams_of(method: Method, clouds: Sequence[Array], k: int, threads: int | None) -> Diagrams:
    bandwidths = np.array([method.bandwidth(points, k, threads) for points in clouds])
    if method is SHARED:
        bandwidths[:] = np.median(bandwidths)
    return [
        method.fit(points, k, bandwidth, threads).diagram(threads=threads)
        for points, bandwidth in zip(clouds, bandwidths, strict=True)
    ]


def gram_matrix(diagrams: Diagrams, weight: str, smoothing: float, threads: int | None) -> Array:
    """Inner products of the joined H0 and H1 images, centred and scaled to a mean squared length of 1."""
    lengths = np.concatenate([np.diff(diagram[dim]) for diagram in diagrams for dim in (0, 1)])
    sigma = smoothing * lengths[np.isfinite(lengths)].max()
    settings = {"resolution": RESOLUTION, "weight": weight, "sigma": sigma, "threads": threads}
    images = [rkpd.persistence_images(diagrams, dim, **settings).values for dim in (0, 1)]
    features = np.concatenate(images, axis=1).reshape(len(diagrams), -1)
    features -= features.mean(axis=0)
    gram = features @ features.T
    return gram / gram.diagonal().mean()


def error_curves(diagrams: Diagrams, error: Callable[[Array], float], threads: int | None) -> Array:
    """The learner's error for each weight and each smoothing."""
    return np.array([[error(gram_matrix(diagrams, w, h, threads)) for h in SMOOTHING] for w in WEIGHTS])


def summary(curves: Array) -> list[str]:
    return [f"{value:.3f}" for curve in curves for value in (curve.min(), curve.mean())]


def draw_curves(panels: Sequence[Axes], curves: Sequence[Array], title: str, label: str) -> None:
    """One panel for each weight, and a line for each method."""
    for i, (axes, weight) in enumerate(zip(panels, WEIGHTS, strict=True)):
        for method, by_weight in zip(METHODS, curves, strict=True):
            axes.plot(SMOOTHING, by_weight[i], "o-", color=method.colour, label=method.name, markersize=3)
        axes.set(title=f"{title}, {weight} weight", xlabel="h / longest bar", ylabel=label, xscale="log")
        axes.set_ylim(0, 1.05 * np.max(curves))
