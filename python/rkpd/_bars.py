"""Arguments that are a Diagram or the bare `(m, 2)` bars of one dimension."""

from collections.abc import Iterable
from typing import TypeAlias

from numpy.typing import ArrayLike

from rkpd import _core
from rkpd._arguments import Array, as_array, as_integer
from rkpd._diagram import Diagram

DiagramLike: TypeAlias = Diagram | ArrayLike


def as_bars(diagram: DiagramLike, name: str) -> _core.Diagram | Array:
    if isinstance(diagram, Diagram):
        return diagram._core
    array = as_array(diagram, name)
    if array.shape != (0,) and array.shape[1:] != (2,):
        raise ValueError(
            f"{name} has shape {array.shape}; it must be a Diagram or (m, 2) rows of (low, high)"
        )
    return array


def check_batch(diagrams: object, name: str) -> None:
    if isinstance(diagrams, Diagram) or not isinstance(diagrams, Iterable):
        raise TypeError(f"{name} is one {type(diagrams).__name__}; it must be a list of diagrams")


def as_batch(diagrams: Iterable[DiagramLike], name: str) -> list[_core.Diagram | Array]:
    check_batch(diagrams, name)
    return [as_bars(diagram, f"{name}[{index}]") for index, diagram in enumerate(diagrams)]


def as_dim(dim: int | None) -> int | None:
    if dim is not None and as_integer(dim, "dim") < 0:
        raise ValueError(f"dim is {dim}; it must be a homology dimension, 0 or more")
    return dim


def check_diagram(diagram: object) -> None:
    if not isinstance(diagram, Diagram):
        raise TypeError(
            f"diagram is a {type(diagram).__name__}; it must be a Diagram, "
            "such as rkpd.Diagram({0: pairs}, superlevel=False)"
        )
