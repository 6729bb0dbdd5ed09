"""Turns what users pass into what the extension takes."""

import numbers
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array: TypeAlias = NDArray[np.float64]


def as_array(values: ArrayLike, name: str) -> Array:
    """Real numbers of any shape, as C-ordered float64. Masked entries become NaN."""
    try:
        array = np.asarray(values)
        if array.dtype.kind in "cSUMm":
            raise TypeError("it is complex" if array.dtype.kind == "c" else "it holds text or dates")
        array = np.asarray(array, dtype=np.float64, order="C")
        # Asking for the attribute first spares most calls the import of numpy.ma.
        if hasattr(values, "mask") and isinstance(values, np.ma.MaskedArray):
            return np.where(np.ma.getmaskarray(values), np.nan, array)
        return array
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"{name} must be a rectangular array of real numbers: {error}") from None


def as_points(points: ArrayLike, name: str = "points") -> Array:
    array = as_array(points, name)
    if array.ndim not in (1, 2):
        raise ValueError(f"{name} has shape {array.shape}; it must be (n, d), or (n,) in one dimension")
    return array[:, None] if array.ndim == 1 else array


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


def as_integer(value: object, name: str) -> int:
    """An integer that fits a C++ int."""
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        raise TypeError(f"{name} is {value!r}; it must be an integer")
    if abs(int(value)) >= 2**31:
        raise ValueError(f"{name} is {value}, which is out of range; it must be below {2**31} in size")
    return int(value)
