"""Fitted densities and kernel distances."""

from typing import Any, Literal, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rkpd import _core
from rkpd._arguments import Array, as_points
from rkpd._execution import execution
from rkpd._filter import FilterFunction
from rkpd._losses import Hampel, Loss

Kernel = Literal["gaussian", "matern12", "matern32", "matern52"]


class _KernelFit(FilterFunction):
    """What a density and its kernel distance share."""

    def __init__(self, core: _core.FilterFunction, density: _core.Density, loss: Loss) -> None:
        super().__init__(core)
        self._density = density
        fit = density.fit
        self._loss = Hampel(knots=_triple(fit.knots), ramp=_triple(fit.ramp)) if fit.knots else loss

    @property
    def bandwidth(self) -> float:
        return self._density.fit.bandwidth

    @property
    def kernel(self) -> Kernel:
        return cast(Kernel, self._density.fit.kernel.name)

    @property
    def loss(self) -> Loss:
        """A Hampel loss holds its final knots. With the bandwidth, it gives the same fit again."""
        return self._loss

    @property
    def n_iter(self) -> int:
        """KIRWLS steps, with those of the absolute loss where the fit started from that."""
        return self._density.fit.n_iter

    @property
    def converged(self) -> bool:
        return self._density.fit.converged

    @property
    def rejected(self) -> NDArray[np.bool_]:
        """True for each point whose weight the loss put at 0."""
        mask = np.zeros(len(self.weights), dtype=bool)
        mask[self._density.rejected()] = True
        return mask

    @property
    def rejected_share(self) -> float:
        """The rejected points' share of the sample's weight."""
        return self._density.rejected_share()

    def inlyingness(self, query: ArrayLike, *, threads: int | None = None) -> Array:
        """The weight that the loss gives to new points: 1 for an inlier, down to 0."""
        return self._density.inlyingness(as_points(query, "query"), execution(threads))

    def __repr__(self) -> str:
        count, dim = self.points.shape
        return (
            f"<{type(self).__name__} of {count} points in {dim}-D: {self.kernel} kernel, "
            f"bandwidth {self.bandwidth:.4g}, {type(self.loss).__name__} loss, "
            f"{self.rejected_share:.1%} rejected{'' if self.converged else ', not converged'}>"
        )

    def __getstate__(self) -> dict[str, object]:
        fit = self._density.fit
        names = [
            "sample_weight",
            "kernel",
            "bandwidth",
            "tol",
            "n_iter",
            "converged",
            "knot_quantiles",
            "squared_norm",
        ]
        state = {name: getattr(fit, name) for name in names}
        return {**state, "points": self.points, "weights": self.weights, "loss": self.loss}


class Density(_KernelFit):
    """A weighted sum of kernels that integrates to 1. It is filtered by superlevel sets."""

    def __init__(self, density: _core.Density, loss: Loss) -> None:
        super().__init__(density, density, loss)

    def log_density(self, query: ArrayLike, *, threads: int | None = None) -> Array:
        """The logarithm of the values, which holds in dimensions where they would underflow.

        Beyond the kernel's reach it is 708 below the logarithm of the kernel's height.
        """
        return self._density.log_density(as_points(query, "query"), execution(threads))

    def __setstate__(self, state: dict[str, Any]) -> None:
        Density.__init__(self, _restore(state), state["loss"])


class KernelDistance(_KernelFit):
    """x -> |Phi(x) - f|, for the kernel scaled to K(x, x) = 1. It is filtered by sublevel sets."""

    def __init__(self, density: _core.Density, loss: Loss, threads: int | None = None) -> None:
        super().__init__(_core.KernelDistance(density, execution(threads)), density, loss)

    def __setstate__(self, state: dict[str, Any]) -> None:
        KernelDistance.__init__(self, _restore(state), state["loss"])


def _triple(values: list[float] | None) -> tuple[float, float, float] | None:
    return (values[0], values[1], values[2]) if values else None


def _restore(state: dict[str, Any]) -> _core.Density:
    return _core.Density(**{**state, "loss": state["loss"]._spec()})
