"""From a batch of clouds to their diagrams, through joblib."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.parallel import Parallel, delayed

from rkpd._arguments import (
    Array,
    as_array,
    as_points,
)
from rkpd._density import Kernel
from rkpd._diagram import Diagram
from rkpd._fit import diagram
from rkpd._grid import Grid
from rkpd._losses import Loss

# Diagrams exist up to this many coordinates, so flat rows of one such length are points, not clouds.
MAX_COORDINATES = 4


def _as_clouds(batch: Iterable[ArrayLike]) -> list[Array]:
    if not isinstance(batch, Iterable):
        raise TypeError(f"X is a {type(batch).__name__}; it must be a list of clouds")
    shape = getattr(batch, "shape", ())
    if len(shape) != 2:
        arrays = [as_array(cloud, f"X[{index}]") for index, cloud in enumerate(batch)]
        shapes = {array.shape for array in arrays}
        if len(shapes) == 1 and arrays[0].ndim == 1 and len(arrays[0]) <= MAX_COORDINATES:
            shape = len(arrays), len(arrays[0])
    if len(shape) == 2:
        raise ValueError(
            f"X has shape {shape}, which is one cloud; pass a list of (n, d) clouds, such as [X], "
            "or X[:, :, None] if each row is a cloud in one dimension"
        )
    clouds = [as_points(array, f"X[{index}]") for index, array in enumerate(arrays)]
    for index, cloud in enumerate(clouds):
        if cloud.shape[1] != clouds[0].shape[1]:
            raise ValueError(
                f"X[{index}] has shape {cloud.shape} and X[0] has {clouds[0].shape}; "
                "every cloud needs the same number of columns"
            )
    return clouds


def _bars_of(cloud: Array, index: int, options: dict[str, Any]) -> Diagram:
    try:
        located = diagram(cloud, **options)
    except ValueError as error:
        raise ValueError(f"X[{index}]: {error}") from None
    # A located diagram keeps its whole grid alive, which a batch cannot afford.
    return Diagram({dim: located[dim] for dim in located.dims}, superlevel=located.superlevel)


class RobustPersistence(TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[misc, call-arg]
    """Turns a list of `(n, d)` clouds, of any sizes, into a list of diagrams by `rkpd.diagram`.

    It learns nothing in `fit`. The clouds go through joblib, on threads unless `joblib.parallel_config` names
    another backend. `threads` is for each cloud; with several jobs its default is 1.
    """

    def __init__(
        self,
        *,
        bandwidth: float | None = None,
        loss: Loss | None = None,
        kernel: Kernel = "gaussian",
        grid: Grid | None = None,
        max_dim: int | None = None,
        n_jobs: int | None = None,
        threads: int | None = None,
    ) -> None:
        self.bandwidth = bandwidth
        self.loss = loss
        self.kernel = kernel
        self.grid = grid
        self.max_dim = max_dim
        self.n_jobs = n_jobs
        self.threads = threads

    def fit(self, X: Iterable[ArrayLike], y: object = None) -> "RobustPersistence":
        _as_clouds(X)
        return self

    def fit_transform(self, X: Iterable[ArrayLike], y: object = None) -> list[Diagram]:
        """Reads `X` once, so it may be a generator."""
        return self.transform(X)

    def transform(self, X: Iterable[ArrayLike]) -> list[Diagram]:
        options = {name: getattr(self, name) for name in ("bandwidth", "loss", "kernel", "grid", "max_dim")}
        shared = self.threads is None and effective_n_jobs(self.n_jobs) > 1
        options["threads"] = 1 if shared else self.threads
        jobs = [delayed(_bars_of)(cloud, index, options) for index, cloud in enumerate(_as_clouds(X))]
        return list(Parallel(n_jobs=self.n_jobs, prefer="threads")(jobs))

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        return np.array(["diagram"], dtype=object)

    def set_output(self, *, transform: str | None = None) -> "RobustPersistence":
        """A pipeline asks this of every step. Diagrams stay a list, and the next step makes the table."""
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        tags.input_tags.two_d_array = False
        tags.input_tags.three_d_array = True
        return tags
