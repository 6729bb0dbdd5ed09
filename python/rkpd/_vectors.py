"""Diagrams as vectors of fixed length: persistence images, landscapes and Betti curves."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from rkpd import _core
from rkpd._arguments import Array, as_choice, as_dim, as_integer, as_number, as_two_numbers, optional
from rkpd._bars import DiagramLike, as_batch
from rkpd._execution import execution

type Range = tuple[float, float]
Weight = Literal["persistence", "uniform"]


@dataclass(frozen=True, eq=False)
class Images:
    """`values[diagram, birth pixel, persistence pixel]`, and the settings that reproduce its grid."""

    values: Array
    sigma: float
    birth_range: Range
    persistence_range: Range


@dataclass(frozen=True, eq=False)
class Curves:
    """`values` has a row for each diagram; its last axis follows the ascending `levels`."""

    values: Array
    levels: Array

    @property
    def level_range(self) -> Range:
        """Puts later batches on the same levels."""
        return float(self.levels[0]), float(self.levels[-1])


def persistence_images(
    diagrams: Iterable[DiagramLike],
    dim: int | None = None,
    *,
    resolution: int | tuple[int, int] = 20,
    weight: Weight = "persistence",
    sigma: float | None = None,
    birth_range: Range | None = None,
    persistence_range: Range | None = None,
    threads: int | None = None,
) -> Images:
    """Persistence images (Adams et al., 2017) of dimension `dim`, all on one grid.

    A Gaussian of deviation `sigma` at each bar's (birth, persistence) is integrated over each pixel. Its mass
    is 1 if `weight` is "uniform", and otherwise rises with persistence to 1 at the top of the window. By
    default `sigma` is a tenth of the bars' longer extent, and the ranges hold every bar with a margin of
    `3 * sigma`. An infinite end is cut at the window's edge.
    """
    sides = resolution if isinstance(resolution, tuple | list) else (resolution, resolution)
    if len(sides) != 2:
        raise ValueError(f"resolution is {resolution!r}; give one number, or (birth, persistence) pixels")
    pixels = as_integer(sides[0], "resolution", least=1), as_integer(sides[1], "resolution", least=1)
    values, spread, births, persistences = _core.persistence_images(
        as_batch(diagrams, "diagrams"),
        as_dim(dim),
        pixels,
        as_choice(weight, "weight", _core.ImageWeight),
        optional(as_number, sigma, "sigma"),
        optional(as_two_numbers, birth_range, "birth_range"),
        optional(as_two_numbers, persistence_range, "persistence_range"),
        execution(threads),
    )
    return Images(values.reshape(-1, *pixels), spread, births, persistences)


def _curves(
    diagrams: Iterable[DiagramLike],
    dim: int | None,
    layers: int | None,
    resolution: int,
    level_range: Range | None,
    threads: int | None,
) -> Curves:
    values, levels = _core.curves(
        as_batch(diagrams, "diagrams"),
        as_dim(dim),
        layers,
        as_integer(resolution, "resolution", least=1),
        optional(as_two_numbers, level_range, "level_range"),
        execution(threads),
    )
    return Curves(values.reshape((-1, layers, resolution) if layers else (-1, resolution)), levels)


def landscapes(
    diagrams: Iterable[DiagramLike],
    dim: int | None = None,
    *,
    layers: int = 5,
    resolution: int = 100,
    level_range: Range | None = None,
    threads: int | None = None,
) -> Curves:
    """Persistence landscapes (Bubenik, 2015) of dimension `dim`, as `values[diagram, layer, level]`.

    Layer k at level t is the k-th largest of `max(0, min(t - low, high - t))`. By default the levels span the
    finite ends of the whole batch. An infinite end is cut at the edge of that range.
    """
    return _curves(diagrams, dim, as_integer(layers, "layers", least=1), resolution, level_range, threads)


def betti_curves(
    diagrams: Iterable[DiagramLike],
    dim: int | None = None,
    *,
    resolution: int = 100,
    level_range: Range | None = None,
    threads: int | None = None,
) -> Curves:
    """The number of bars of dimension `dim` alive at each level, as `values[diagram, level]`.

    A bar counts at its birth and not at its death. The levels are those of `landscapes`.
    """
    return _curves(diagrams, dim, None, resolution, level_range, threads)
