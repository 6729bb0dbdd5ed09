"""Diagrams in the forms of other packages.

GUDHI and giotto-tda know only sublevel filtrations, and their users get superlevel ones by negating the
function. So a superlevel diagram goes out, and comes in, as the sublevel diagram of the negated function.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rkpd._arguments import Array, as_array, as_flag, as_integer
from rkpd._bars import check_batch, check_diagram
from rkpd._diagram import MAX_DIMENSION, Diagram


def _mirror(pairs: Array, superlevel: bool) -> Array:
    """Between (low, high) and the (birth, death) of a sublevel filtration, either way."""
    return 0 - pairs[:, ::-1] if superlevel else pairs


def _from_triples(triples: Array, superlevel: bool, max_dim: int | None, name: str) -> Diagram:
    """Rows are (birth, death, dimension)."""
    dims = triples[:, 2]
    valid = (triples[:, 0] <= triples[:, 1]) & np.isin(dims, range(MAX_DIMENSION + 1))
    if not valid.all():
        row = int(np.argmin(valid))
        birth, death, dim = triples[row]
        raise ValueError(
            f"row {row} of {name} has birth {birth:g}, death {death:g} and dimension {dim:g}; "
            f"it needs birth <= death and a whole dimension from 0 to {MAX_DIMENSION}"
        )
    if max_dim is None:
        max_dim = int(dims.max(initial=0))
    max_dim = as_integer(max_dim, "max_dim", least=0, most=MAX_DIMENSION)
    pairs = _mirror(triples[:, :2], as_flag(superlevel, "superlevel"))
    return Diagram({dim: pairs[dims == dim] for dim in range(max_dim + 1)}, superlevel=superlevel)


def to_gudhi(diagram: Diagram) -> list[tuple[int, tuple[float, float]]]:
    """GUDHI's list of `(dimension, (birth, death))`. A superlevel diagram has its levels negated."""
    check_diagram(diagram)
    return [
        (dim, (birth, death))
        for dim in reversed(diagram.dims)
        for birth, death in _mirror(diagram[dim], diagram.superlevel).tolist()
    ]


def from_gudhi(
    persistence: Iterable[tuple[int, tuple[float, float]]],
    *,
    superlevel: bool = False,
    max_dim: int | None = None,
) -> Diagram:
    """A diagram from GUDHI's list. With `superlevel`, the list is that of the negated function.

    The list cannot show an empty top dimension; `max_dim` sets the last one held.
    """
    try:
        rows = [(birth, death, dim) for dim, (birth, death) in persistence]
    except (TypeError, ValueError) as error:
        raise ValueError(f"persistence must be a list of (dimension, (birth, death)): {error}") from None
    return _from_triples(
        as_array(rows, "persistence").reshape(len(rows), 3), superlevel, max_dim, "persistence"
    )


def to_giotto(diagrams: Iterable[Diagram]) -> Array:
    """giotto-tda's `(diagrams, bars, 3)` array of (birth, death, dimension), padded with bars of length zero.

    Superlevel diagrams have their levels negated.
    """
    check_batch(diagrams, "diagrams")
    batch = list(diagrams)
    for diagram in batch:
        check_diagram(diagram)
    if len({diagram.superlevel for diagram in batch}) > 1:
        raise ValueError("diagrams mixes sublevel and superlevel filtrations; convert each kind on its own")
    blocks = [np.empty((len(batch), 0, 3))]
    for dim in range(max((len(diagram.dims) for diagram in batch), default=0)):
        bars = [_mirror(d[dim], d.superlevel) if dim in d.dims else np.empty((0, 2)) for d in batch]
        # giotto-tda reads its ranges from the padding too, so that goes at a level already in use.
        ends = np.concatenate(bars)
        level = ends[np.isfinite(ends)].min() if np.isfinite(ends).any() else 0
        block = np.full((len(batch), max(1, *map(len, bars)), 3), (level, level, dim), dtype=np.float64)
        for padded, rows in zip(block, bars, strict=True):
            padded[: len(rows), :2] = rows
        blocks.append(block)
    return np.concatenate(blocks, axis=1)


def from_giotto(array: ArrayLike, *, superlevel: bool = False) -> list[Diagram]:
    """Diagrams from giotto-tda's array. With `superlevel`, the array is that of the negated functions."""
    batch = as_array(array, "array")
    if batch.ndim != 3 or batch.shape[2] != 3:
        raise ValueError(f"array has shape {batch.shape}; it must be (diagrams, bars, 3)")
    return [_from_triples(rows, superlevel, None, f"array[{index}]") for index, rows in enumerate(batch)]


def to_table(diagram: Diagram) -> dict[str, NDArray[Any]]:
    """The columns `dim`, `birth`, `death` and `persistence`, for `pandas.DataFrame`; a row for each bar."""
    check_diagram(diagram)
    counts = [len(diagram[dim]) for dim in diagram.dims]
    births = np.concatenate([np.empty(0), *map(diagram.births, diagram.dims)])
    deaths = np.concatenate([np.empty(0), *map(diagram.deaths, diagram.dims)])
    dims = np.repeat(np.arange(len(counts)), counts)
    return {"dim": dims, "birth": births, "death": deaths, "persistence": np.abs(births - deaths)}
