"""Finds the bars of one diagram in another."""

import numpy as np
from numpy.typing import NDArray

from rkpd._diagram import Diagram


def which_are_in(whole: Diagram, part: Diagram) -> list[NDArray[np.bool_]]:
    """For each dimension of `whole`, a mask of the bars that `part` also has."""
    return [np.isin(_as_keys(whole, dim), _as_keys(part, dim)) for dim in whole.dims]


def _as_keys(diagram: Diagram, dim: int) -> NDArray[np.complex128]:
    return np.ascontiguousarray(diagram[dim]).view(np.complex128).ravel()
