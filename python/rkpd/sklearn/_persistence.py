"""From a batch of clouds to their diagrams, through joblib."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, Literal, Self

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.parallel import Parallel, delayed
from sklearn.utils.validation import check_is_fitted

from rkpd._arguments import Array, as_array, as_points
from rkpd._density import Kernel
from rkpd._diagram import Diagram
from rkpd._fit import diagram, kde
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


def _bandwidth_of(cloud: Array, **options: Any) -> float:
    return kde(cloud, **options).bandwidth


def _bars_of(cloud: Array, **options: Any) -> Diagram:
    located = diagram(cloud, **options)
    # A located diagram keeps its whole fit alive, which a batch cannot afford.
    return Diagram({dim: located[dim] for dim in located.dims}, superlevel=located.superlevel)


def _naming_the_cloud[Result](
    work: Callable[..., Result], cloud: Array, index: int, options: dict[str, Any]
) -> Result:
    try:
        return work(cloud, **options)
    except ValueError as error:
        raise ValueError(f"X[{index}]: {error}") from None


class RobustPersistence(TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[misc, call-arg]
    """Turns a list of `(n, d)` clouds, of any sizes, into a list of diagrams by `rkpd.diagram`.

    Diagrams compare best at one scale, so by default `fit` sets `bandwidth_` to the median of the clouds'
    default bandwidths. With `bandwidth="own"`, each cloud keeps its own.

    The clouds go through joblib, on threads unless `joblib.parallel_config` names another backend. `threads`
    is for each cloud; with several jobs its default is 1.
    """

    def __init__(
        self,
        *,
        bandwidth: float | Literal["own"] | None = None,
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

    def fit(self, X: Iterable[ArrayLike], y: object = None) -> Self:
        clouds = _as_clouds(X)
        if not clouds:
            raise ValueError("X is empty; it must hold at least one cloud")
        self.bandwidth_ = self.bandwidth
        if self.bandwidth is None:
            self.bandwidth_ = float(np.median(self._map(_bandwidth_of, clouds)))
        return self

    def fit_transform(self, X: Iterable[ArrayLike], y: object = None) -> list[Diagram]:
        """Reads `X` once, so it may be a generator."""
        clouds = _as_clouds(X)
        return self.fit(clouds).transform(clouds)

    def transform(self, X: Iterable[ArrayLike]) -> list[Diagram]:
        check_is_fitted(self)
        bandwidth = None if self.bandwidth_ == "own" else self.bandwidth_
        return self._map(
            _bars_of, _as_clouds(X), bandwidth=bandwidth, loss=self.loss, grid=self.grid, max_dim=self.max_dim
        )

    def _map[Result](self, work: Callable[..., Result], clouds: list[Array], **options: Any) -> list[Result]:
        shared = self.threads is None and effective_n_jobs(self.n_jobs) > 1
        options |= {"kernel": self.kernel, "threads": 1 if shared else self.threads}
        # From a plain function, `delayed` would copy lazy annotations, which cannot be pickled.
        job = delayed(partial(_naming_the_cloud, work, options=options))
        jobs = [job(cloud, index) for index, cloud in enumerate(clouds)]
        return list(Parallel(n_jobs=self.n_jobs, prefer="threads")(jobs))

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        return np.array(["diagram"], dtype=object)

    def set_output(self, *, transform: str | None = None) -> Self:
        """A pipeline asks this of every step. Diagrams stay a list, and the next step makes the table."""
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        tags.input_tags.three_d_array = True
        return tags
