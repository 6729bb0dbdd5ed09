"""From a file to points."""

import csv
from collections.abc import Callable
from dataclasses import dataclass
from io import BytesIO
from itertools import islice
from pathlib import Path

import numpy as np

from rkpd._arguments import Array
from rkpd.cli._columns import coordinate_columns, find_column, label
from rkpd.cli._layout import SAMPLE_LINES, Format, find_layout
from rkpd.cli._text import Lines, TextRows, read_text

_MOST_NAMED = 10


@dataclass(frozen=True)
class Selection:
    columns: list[str] | None = None
    weight_column: str | None = None
    drop_bad_rows: bool = False

    def find(self, names: list[str], sample: list[list[str]]) -> list[int]:
        """The columns of the coordinates, then that of the weights."""
        columns = coordinate_columns(self.columns, names, sample)
        if self.weight_column is None:
            return columns
        weights = find_column(self.weight_column, names, sample)
        if weights in columns:
            raise ValueError(f"{label(names, weights)} is both a coordinate and the weight; pass --columns")
        return [*columns, weights]


@dataclass(frozen=True)
class Cloud:
    points: Array
    sample_weight: Array | None
    labels: list[str]
    unit: str  # What `origins` counts: lines of text from 1, or rows of an array from 0.
    origins: Lines
    notes: list[str]  # On everything that was left out.


@dataclass(frozen=True)
class _Rows:
    values: Array
    labels: list[str]
    unit: str
    origins: Lines
    describe: Callable[[int], str]
    notes: list[str]


def read_cloud(path: Path, selection: Selection, text_format: Format) -> Cloud:
    try:
        is_array = path.suffix.lower() == ".npy"
        rows = _array_rows(path, selection) if is_array else _text_rows(path, selection, text_format)
        return _cloud(rows, selection)
    except (ValueError, csv.Error) as error:
        raise ValueError(f"{path}: {error}") from None


def _text_rows(path: Path, selection: Selection, text_format: Format) -> _Rows:
    text = read_text(path, text_format.encoding)
    head = islice(BytesIO(text), text_format.skip_lines, text_format.skip_lines + SAMPLE_LINES)
    layout = find_layout([line.decode().rstrip("\n") for line in head], text_format)
    columns = selection.find(layout.names, layout.sample)
    rows = TextRows(text, layout, columns)
    labels = [label(layout.names, column) for column in columns]
    notes = [f"skipped the text above the header: {_named('line', layout.titles)}"] if layout.titles else []
    return _Rows(rows.values, labels, "line", rows.lines, rows.describe, notes)


def _array_rows(path: Path, selection: Selection) -> _Rows:
    with path.open("rb") as file:
        try:
            array = np.lib.format.read_array(file, allow_pickle=False)
        except ValueError as error:
            raise ValueError(f"it is not an array of numbers from numpy.save: {error}") from None
    if array.size == 0 or array.ndim not in ((1,) if array.dtype.names else (1, 2)):
        raise ValueError(f"its array has shape {array.shape}; it must be (n, d), or (n,) in one dimension")
    if array.ndim == 2 and selection.columns is None and array.shape[1] > max(len(array), 4):
        raise ValueError(f"its array has shape {array.shape}; make each row a point, or pass --columns")
    fields = [array[name] for name in array.dtype.names or ()] or list(array.reshape(len(array), -1).T)
    names = list(array.dtype.names or [""] * len(fields))
    sample = [[str(field[row]) for field in fields] for row in range(min(len(array), 20))]
    columns = selection.find(names, sample)
    labels = [label(names, column) for column in columns]
    for column in columns:
        if fields[column].dtype.kind not in "iuf" or fields[column].ndim != 1:
            raise ValueError(
                f"{label(names, column)} holds {fields[column].dtype}; it must be one real number"
            )
    values = np.stack([fields[column] for column in columns], axis=1, dtype=np.float64)

    def describe(row: int) -> str:
        axis = np.isfinite(values[row]).argmin()
        return f"{labels[axis]} is {values[row, axis]}, not a finite number"

    return _Rows(values, labels, "row", np.arange(len(values)), describe, [])


def _cloud(rows: _Rows, selection: Selection) -> Cloud:
    values, origins, notes = rows.values, rows.origins, rows.notes
    if not np.isfinite(values).all():
        good = np.isfinite(values).all(axis=1)
        bad = origins[~good].tolist()
        first = f"{rows.unit} {bad[0]}: {rows.describe(int(good.argmin()))}"
        if not good.any():
            raise ValueError(f"no row can be read; {first}")
        if not selection.drop_bad_rows:
            others = f"; also bad: {_named(rows.unit, bad[1:])}" if bad[1:] else ""
            raise ValueError(f"{first}{others}; fix the file or pass --drop-bad-rows")
        values, origins = values[good], origins[good]
        notes = [*notes, f"dropped {len(bad):,} of {good.size:,} rows as bad: {_named(rows.unit, bad)}"]
    if selection.weight_column is None:
        return Cloud(values, None, rows.labels, rows.unit, origins, notes)
    if (negative := values[:, -1] < 0).any():
        where = _named(rows.unit, origins[negative].tolist())
        raise ValueError(f"{rows.labels[-1]} is negative in {where}; weights must be 0 or more")
    return Cloud(values[:, :-1], values[:, -1], rows.labels[:-1], rows.unit, origins, notes)


def _named(unit: str, numbers: list[int]) -> str:
    rest = f" and {len(numbers) - _MOST_NAMED:,} more" if len(numbers) > _MOST_NAMED else ""
    return f"{unit}{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers[:_MOST_NAMED]))}{rest}"
