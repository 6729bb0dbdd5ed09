"""Confidence bands, which tell features from sampling noise."""

import numbers
from typing import Any, Literal, get_args

from numpy.typing import ArrayLike

from rkpd import _core
from rkpd._arguments import Array, as_array, as_integer, as_number
from rkpd._bars import as_dim
from rkpd._diagram import Diagram
from rkpd._grid import Grid, core_grid

BandMethod = Literal["stabilized", "sup", "bottleneck", "theorem"]
BAND_METHODS: tuple[BandMethod, ...] = get_args(BandMethod)


class ConfidenceBand:
    """The region along a diagram's diagonal where bars may be sampling noise, from `f.confidence_band()`."""

    def __init__(self, core: _core.ConfidenceBand) -> None:
        self._core = core

    @property
    def alpha(self) -> float:
        """The chance allowed that any bar outside the band is noise."""
        return self._core.alpha

    @property
    def method(self) -> BandMethod:
        return BAND_METHODS[self._core.method]

    @property
    def superlevel(self) -> bool:
        """The direction of the diagrams that it is for."""
        return self._core.superlevel

    def threshold(self, low: ArrayLike, dim: int) -> Array:
        """For each `low`, the `high` above which a bar `(low, high)` of this dimension is significant."""
        as_dim(dim)
        lows = as_array(low, "low")
        return self._core.thresholds(lows, as_integer(dim, "dim")).reshape(lows.shape)

    def _select(self, diagram: Diagram, /) -> Diagram:
        return Diagram._wrap(_core.significant(diagram._core, self._core))

    def __repr__(self) -> str:
        direction = "superlevel" if self.superlevel else "sublevel"
        return f"<ConfidenceBand for {direction} diagrams: {self.method} method, alpha {self.alpha:g}>"

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self._core, name) for name in ("method", "alpha", "superlevel", "edges")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._core = _core.ConfidenceBand(**state)


def band_options(
    alpha: float,
    seed: int | None,
    method: BandMethod,
    resamples: int | None,
    grid: Grid | None = None,
    entropy: tuple[float, float] | None = None,
) -> _core.BandOptions:
    if method not in BAND_METHODS:
        raise ValueError(f"method is {method!r}; it must be one of {', '.join(BAND_METHODS)}")
    if seed is not None and (isinstance(seed, bool) or not isinstance(seed, numbers.Integral)):
        raise TypeError(f"seed is {seed!r}; it must be an integer or None")
    if seed is not None and not 0 <= int(seed) < 2**64:
        raise ValueError(f"seed is {seed}; it must be from 0 to 2**64 - 1")
    constants = None if entropy is None else as_array(entropy, "entropy")
    if constants is not None and constants.shape != (2,):
        raise ValueError(f"entropy is {entropy!r}; it must be the two numbers (a, p)")
    return _core.BandOptions(
        as_number(alpha, "alpha"),
        None if seed is None else int(seed),
        BAND_METHODS.index(method),
        None if resamples is None else as_integer(resamples, "resamples"),
        None if grid is None else core_grid(grid),
        None if constants is None else constants.tolist(),
    )
