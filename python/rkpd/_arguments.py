"""Turns what users pass into what the extension takes."""

import numbers
from collections.abc import Callable
from enum import Enum

import numpy as np
from numpy.typing import ArrayLike, NDArray

type Array = NDArray[np.float64]


def as_array(values: ArrayLike, name: str) -> Array:
    """Real numbers of any shape, as aligned C-ordered float64. Masked entries become NaN."""
    try:
        given = np.asarray(values)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be a rectangular array of real numbers: {error}") from None
    if given.dtype.kind in "cSUMm":
        held = "complex numbers" if given.dtype.kind == "c" else "text or dates"
        raise ValueError(f"{name} holds {held}; it must hold real numbers")
    try:
        array = np.asarray(given, dtype=np.float64, order="C")
    except TypeError, ValueError, OverflowError:
        raise ValueError(f"{name} {_first_non_number(given)}; it must hold real numbers only") from None
    # Asking for the attribute first spares most calls the import of numpy.ma.
    if hasattr(values, "mask") and isinstance(values, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(values), np.nan, array)
    return array if array.flags.aligned else array.copy()


def _first_non_number(array: NDArray[np.generic]) -> str:
    """Such as pandas' missing value, or a word in a table."""
    slot = np.empty(1)
    for index, value in np.ndenumerate(array):
        try:
            slot[0] = value
        except TypeError, ValueError, OverflowError:
            return f"has {value!r:.40} in row {index[0]}" if index else f"is {value!r:.40}"
    return f"has the type {array.dtype}"


def as_points(points: ArrayLike, name: str = "points") -> Array:
    array = as_array(points, name)
    if array.ndim not in (1, 2):
        raise ValueError(f"{name} has shape {array.shape}; it must be (n, d), or (n,) in one dimension")
    return array[:, None] if array.ndim == 1 else array


def as_pairs(rows: ArrayLike, name: str) -> Array:
    array = as_array(rows, name)
    if array.shape != (0,) and array.shape[1:] != (2,):
        raise ValueError(f"{name} has shape {array.shape}; it must be (m, 2), one (low, high) a row")
    return array


def as_sample_weight(sample_weight: ArrayLike | None, points: Array) -> Array:
    """The extension reads an empty array as equal weights."""
    if sample_weight is None:
        return np.empty(0)
    array = as_array(sample_weight, "sample_weight")
    if array.shape != (len(points),):
        raise ValueError(f"sample_weight has shape {array.shape}; it must be ({len(points)},), one a point")
    return array


def as_number(value: object, name: str) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise TypeError(f"{name} is {value!r}; it must be a number")
    return float(value)


def as_two_numbers(values: ArrayLike, name: str) -> tuple[float, float]:
    array = as_array(values, name)
    if array.shape != (2,):
        raise ValueError(f"{name} is {values!r}; it must be two numbers")
    return float(array[0]), float(array[1])


def as_integer(value: object, name: str, least: int = 1 - 2**31, most: int = 2**31 - 1) -> int:
    """By default, any that fits a C++ int."""
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        raise TypeError(f"{name} is {value!r}; it must be an integer")
    if not least <= int(value) <= most:
        bound = f"at least {least}" if int(value) < least else f"at most {most}"
        raise ValueError(f"{name} is {value}; it must be {bound}")
    return int(value)


def as_dim(dim: int | None) -> int | None:
    """A homology dimension, or None for all."""
    return None if dim is None else as_integer(dim, "dim", least=0)


def as_flag(value: object, name: str) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"{name} is {value!r}; it must be True or False")
    return bool(value)


def as_choice[Choice: Enum](value: object, name: str, choices: type[Choice]) -> Choice:
    if not isinstance(value, str) or value not in choices.__members__:
        raise ValueError(f"{name} is {value!r}; it must be one of {', '.join(choices.__members__)}")
    return choices[value]


def check_type(value: object, name: str, kind: type, source: str = "") -> None:
    """`source` says where to get one."""
    if not isinstance(value, kind):
        hint = f", such as {source}" if source else ""
        raise TypeError(f"{name} is a {type(value).__name__}; it must be a {kind.__name__}{hint}")


def optional[Given, Taken](
    convert: Callable[[Given, str], Taken], value: Given | None, name: str
) -> Taken | None:
    return None if value is None else convert(value, name)
