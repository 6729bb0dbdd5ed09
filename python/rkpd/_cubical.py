"""Persistence of arrays."""

from typing import Literal

from numpy.typing import ArrayLike

from rkpd import _core
from rkpd._arguments import as_array, as_choice, as_flag, as_integer, optional
from rkpd._diagram import Diagram
from rkpd._execution import execution


def cubical_diagram(
    values: ArrayLike,
    *,
    superlevel: bool,
    cells: Literal["vertices", "top"] = "vertices",
    max_dim: int | None = None,
    cycles: bool = False,
    threads: int | None = None,
) -> Diagram:
    """The persistence diagram of an array with 1 to 4 axes, over Z/2.

    The values sit on the vertices of the cubical complex, or on its top cells (pixels), which also touch
    diagonally. They may be infinite. Axes of length 1 are ignored. The essential component has an infinite
    end. `cycles=True` keeps a copy of the values, which `Diagram.cycle` needs.
    """
    core = _core.cubical_diagram(
        as_array(values, "values"),
        as_flag(superlevel, "superlevel"),
        as_choice(cells, "cells", _core.Cells),
        optional(as_integer, max_dim, "max_dim"),
        as_flag(cycles, "cycles"),
        execution(threads),
    )
    return Diagram._wrap(core)
