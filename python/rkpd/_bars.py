"""Arguments that are a Diagram or the bare `(m, 2)` bars of one dimension."""

from collections.abc import Iterable

from numpy.typing import ArrayLike

from rkpd import _core
from rkpd._arguments import Array, as_pairs, check_type
from rkpd._diagram import Diagram

type DiagramLike = Diagram | ArrayLike


def as_bars(diagram: DiagramLike, name: str) -> _core.Diagram | Array:
    return diagram._core if isinstance(diagram, Diagram) else as_pairs(diagram, name)


def check_batch(diagrams: object, name: str) -> None:
    if isinstance(diagrams, Diagram) or not isinstance(diagrams, Iterable):
        raise TypeError(f"{name} is one {type(diagrams).__name__}; it must be a list of diagrams")


def as_batch(diagrams: Iterable[DiagramLike], name: str) -> list[_core.Diagram | Array]:
    check_batch(diagrams, name)
    return [as_bars(diagram, f"{name}[{index}]") for index, diagram in enumerate(diagrams)]


def check_diagram(diagram: object) -> None:
    check_type(diagram, "diagram", Diagram, "rkpd.Diagram({0: pairs}, superlevel=False)")
