"""Confidence bands, which tell features from sampling noise."""

from typing import Any, Literal, cast

from numpy.typing import ArrayLike

from rkpd import _core
from rkpd._arguments import Array, as_array, as_choice, as_integer, as_number, as_two_numbers, optional
from rkpd._grid import Grid, as_grid

BandMethod = Literal["stabilized", "sup", "bottleneck", "theorem"]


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
        return cast(BandMethod, self._core.method.name)

    @property
    def superlevel(self) -> bool:
        """The direction of the diagrams that it is for."""
        return self._core.superlevel

    def threshold(self, low: ArrayLike, dim: int) -> Array:
        """For each `low`, the `high` above which a bar `(low, high)` of this dimension is significant."""
        lows = as_array(low, "low")
        return self._core.thresholds(lows, as_integer(dim, "dim", least=0)).reshape(lows.shape)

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
    return _core.BandOptions(
        as_number(alpha, "alpha"),
        None if seed is None else as_integer(seed, "seed", least=0, most=2**64 - 1),
        as_choice(method, "method", _core.BandMethod),
        optional(as_integer, resamples, "resamples"),
        optional(as_grid, grid, "grid"),
        optional(as_two_numbers, entropy, "entropy"),
    )
