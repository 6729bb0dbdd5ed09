"""Losses on the residual z = |Phi(x) - f|, for the kernel scaled to K(x, x) = 1.

Residuals lie in [0, sqrt(2)] whatever the data's units. A point's weight is phi(z) = rho'(z) / z.
"""

from dataclasses import dataclass, fields

from rkpd import _core
from rkpd._arguments import as_array, as_number


@dataclass(frozen=True)
class Loss:
    """The base of the losses."""

    def __post_init__(self) -> None:
        _core.check_loss(self._spec())

    def _spec(self) -> tuple[str, list[float]]:
        numbers = [as_number(getattr(self, field.name), field.name) for field in fields(self)]
        return type(self).__name__.lower(), numbers


@dataclass(frozen=True, kw_only=True, repr=False)
class Hampel(Loss):
    """phi is 1 up to the knot a, a / z up to b, and falls to 0 at c.

    `Hampel()` fits the knots to the clutter. With `knots`, or with `quantiles` of the residuals, the fit
    starts from that of the absolute loss; the paper's authors use `quantiles=(0.5, 0.9, 0.95)`.

    `ramp` is what a fit to the clutter found: the weighted kernel counts at which a point's weight reaches 0
    and 1, and how much higher both lay in the first step. Given this, a fit repeats those steps, and replaces
    `knots`.
    """

    knots: tuple[float, float, float] | None = None
    quantiles: tuple[float, float, float] | None = None
    ramp: tuple[float, float, float] | None = None

    def __post_init__(self) -> None:
        if self.quantiles is not None and (self.knots is not None or self.ramp is not None):
            other = "a ramp" if self.knots is None else "knots"
            raise ValueError(f"Hampel has both {other} and quantiles; give one of them")
        for name in ("knots", "quantiles", "ramp"):
            if (given := getattr(self, name)) is not None:
                values = as_array(given, name)
                if values.shape != (3,):
                    raise ValueError(f"Hampel has {name}={given!r}; give three numbers")
                object.__setattr__(self, name, tuple(values.tolist()))
        super().__post_init__()

    def _spec(self) -> tuple[str, list[float]]:
        if self.ramp:
            return "ramp", [*self.ramp, *(self.knots or ())]
        if self.knots:
            return "knots", list(self.knots)
        return ("quantiles", list(self.quantiles)) if self.quantiles else ("hampel", [])

    def __repr__(self) -> str:
        given = (f"{name}={value}" for name, value in vars(self).items() if value)
        return f"Hampel({', '.join(given)})"


@dataclass(frozen=True)
class Huber(Loss):
    """phi = min(1, scale / z)."""

    scale: float = 1.0


@dataclass(frozen=True)
class Charbonnier(Loss):
    """rho = (1 + (z / scale)^2)^(alpha / 2) - 1, for alpha from 1 to 2."""

    alpha: float = 1.0
    scale: float = 1.0


@dataclass(frozen=True)
class Cauchy(Loss):
    """rho = log(1 + (z / scale)^2)."""

    scale: float = 1.0


@dataclass(frozen=True)
class Absolute(Loss):
    """rho = z: the geometric median in the kernel's feature space."""


@dataclass(frozen=True)
class Squared(Loss):
    """rho = z^2 / 2: the plain KDE."""
