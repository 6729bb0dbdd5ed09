"""From diagrams to feature rows, on windows that `fit` takes from the training diagrams."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from rkpd._arguments import Array, as_flag
from rkpd._bars import DiagramLike, check_batch
from rkpd._diagram import Diagram
from rkpd._vectors import Curves, Images, Range, Weight, betti_curves, landscapes, persistence_images


def _as_list(diagrams: Iterable[DiagramLike]) -> list[DiagramLike]:
    check_batch(diagrams, "X")
    return list(diagrams)


def _direction(diagrams: list[DiagramLike]) -> bool:
    return any(isinstance(diagram, Diagram) and diagram.superlevel for diagram in diagrams)


class _Vectorizer(TransformerMixin, BaseEstimator, ABC):  # type: ignore[misc]
    """Parameters other than `dims` and `scale` go to `_vectorize`. `fit` settles those in `_window`."""

    _window: tuple[str, ...] = ("level_range",)

    @abstractmethod
    def _vectorize(self, diagrams: list[DiagramLike], dim: int, **options: Any) -> Images | Curves: ...

    def fit(self, X: Iterable[DiagramLike], y: object = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Iterable[DiagramLike], y: object = None) -> Array:
        diagrams, options = _as_list(X), self.get_params(deep=False)
        dims, scale = options.pop("dims"), as_flag(options.pop("scale"), "scale")
        if dims is None:
            dims = max((d.dims for d in diagrams if isinstance(d, Diagram)), default=(0,))
        dims = list(dims) if isinstance(dims, Iterable) else [dims]
        if not diagrams or not dims:
            raise ValueError(f"X has {len(diagrams)} diagrams and dims is {dims}; neither may be empty")
        results = {dim: self._vectorize(diagrams, dim, **options) for dim in dims}
        self.options_ = {
            dim: options | {name: getattr(result, name) for name in self._window}
            for dim, result in results.items()
        }
        self.superlevel_ = _direction(diagrams)
        self.shape_ = results[dims[0]].values.shape[1:]
        self.scales_ = {dim: float(scale and result.values.max()) or 1.0 for dim, result in results.items()}
        return self._concatenate(results)

    def transform(self, X: Iterable[DiagramLike]) -> Array:
        check_is_fitted(self)
        diagrams = _as_list(X)
        if diagrams and _direction(diagrams) != self.superlevel_:
            kind = "superlevel Diagrams" if self.superlevel_ else "sublevel Diagrams or bare arrays"
            raise ValueError(f"X has another direction than the training diagrams; pass {kind}")
        return self._concatenate(
            {dim: self._vectorize(diagrams, dim, **options) for dim, options in self.options_.items()}
        )

    def _concatenate(self, results: dict[int, Images | Curves]) -> Array:
        width = math.prod(self.shape_)
        return np.hstack(
            [results[dim].values.reshape(-1, width) / scale for dim, scale in self.scales_.items()]
        )

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        """Such as `landscape_h1_0_17`: the dimension, then the index into `shape_`."""
        check_is_fitted(self)
        prefix = type(self).__name__.lower()
        cells = ["_".join(map(str, index)) for index in np.ndindex(self.shape_)]
        return np.array([f"{prefix}_h{dim}_{cell}" for dim in self.options_ for cell in cells], dtype=object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        return tags


class PersistenceImage(_Vectorizer):
    """`rkpd.persistence_images` of each of `dims` (by default, all), flattened side by side.

    With `scale`, each dimension is divided by its largest training value.
    """

    _window = ("sigma", "birth_range", "persistence_range")

    def __init__(
        self,
        *,
        dims: int | Sequence[int] | None = None,
        resolution: int | tuple[int, int] = 20,
        weight: Weight = "persistence",
        sigma: float | None = None,
        birth_range: Range | None = None,
        persistence_range: Range | None = None,
        scale: bool = True,
        threads: int | None = None,
    ) -> None:
        self.dims = dims
        self.resolution = resolution
        self.weight = weight
        self.sigma = sigma
        self.birth_range = birth_range
        self.persistence_range = persistence_range
        self.scale = scale
        self.threads = threads

    def _vectorize(self, diagrams: list[DiagramLike], dim: int, **options: Any) -> Images:
        return persistence_images(diagrams, dim, **options)


class Landscape(_Vectorizer):
    """`rkpd.landscapes` of each of `dims` (by default, all), flattened side by side.

    With `scale`, each dimension is divided by its largest training value.
    """

    def __init__(
        self,
        *,
        dims: int | Sequence[int] | None = None,
        layers: int = 5,
        resolution: int = 100,
        level_range: Range | None = None,
        scale: bool = True,
        threads: int | None = None,
    ) -> None:
        self.dims = dims
        self.layers = layers
        self.resolution = resolution
        self.level_range = level_range
        self.scale = scale
        self.threads = threads

    def _vectorize(self, diagrams: list[DiagramLike], dim: int, **options: Any) -> Curves:
        return landscapes(diagrams, dim, **options)


class BettiCurve(_Vectorizer):
    """`rkpd.betti_curves` of each of `dims` (by default, all), side by side.

    With `scale`, each dimension is divided by its largest training value.
    """

    def __init__(
        self,
        *,
        dims: int | Sequence[int] | None = None,
        resolution: int = 100,
        level_range: Range | None = None,
        scale: bool = True,
        threads: int | None = None,
    ) -> None:
        self.dims = dims
        self.resolution = resolution
        self.level_range = level_range
        self.scale = scale
        self.threads = threads

    def _vectorize(self, diagrams: list[DiagramLike], dim: int, **options: Any) -> Curves:
        return betti_curves(diagrams, dim, **options)
