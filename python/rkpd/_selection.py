"""The bandwidth with the most significant persistence."""

from typing import NamedTuple

from numpy.typing import ArrayLike

from rkpd import _core
from rkpd._arguments import Array, as_array, as_dim, check_type, optional
from rkpd._confidence import BandMethod, band_options
from rkpd._density import Density
from rkpd._execution import execution


class BandwidthSelection(NamedTuple):
    """What `select_bandwidth` found."""

    bandwidth: float
    """The candidate with the highest score, or the density's own if nothing is ever significant."""
    candidates: Array
    scores: Array
    """The total length by which bars other than the eldest component pass the band."""


def select_bandwidth(
    density: Density,
    *,
    candidates: ArrayLike | None = None,
    dim: int | None = None,
    alpha: float = 0.05,
    seed: int | None = None,
    method: BandMethod = "stabilized",
    resamples: int | None = None,
    threads: int | None = None,
) -> BandwidthSelection:
    """Fit `density` again at each candidate, and choose the one with the most significant persistence.

    The default candidates are seven from a quarter of its bandwidth to twice it. Only bars of `dim` count, if
    that is given. The other options are those of `confidence_band`.
    """
    check_type(density, "density", Density, "rkpd.robust_kde(points)")
    widths = optional(as_array, candidates, "candidates")
    if widths is not None and (widths.ndim != 1 or widths.size == 0):
        raise ValueError(f"candidates has shape {widths.shape}; it must be a list of one or more bandwidths")
    found = _core.select_bandwidth(
        density._density,
        [] if widths is None else widths.tolist(),
        as_dim(dim),
        band_options(alpha, seed, method, resamples),
        execution(threads),
    )
    return BandwidthSelection(*found)
