"""Decides which columns hold the coordinates."""

import re
from itertools import pairwise

from rkpd.cli._layout import is_number, numeric_columns

_UNIT = re.compile(r"\s*(\[.*\]|\(.*\))$")
_AXIS = re.compile(r"([xyz])(?:[_ ]([nu\u03bc\ufffdmck]?m|px))?")
_NAMED_UNIT = re.compile(r"(?:[\[(](.+)[\])]|[_ ]([nu\u03bc\ufffdmck]?m|px|microns?))$")
_MICROMETRE = re.compile(r"[\u03bc\ufffd]m|microns?")
_NO_COORDINATE = re.compile(r"w|n|id|index|(weight|count|photon|label|cluster)s?|class|mass|intensity")
_MOST_LISTED = 30


def label(names: list[str], column: int) -> str:
    return names[column] or f"column {column + 1}"


def find_column(wanted: str, names: list[str], sample: list[list[str]]) -> int:
    """By its exact name, else by its name without case and unit, else by its position from 1."""
    matches = [column for column, name in enumerate(names) if name == wanted]
    matches = matches or [column for column, name in enumerate(names) if wanted.casefold() in _forms(name)]
    if len(matches) == 1:
        return matches[0]
    if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return int(wanted) - 1
    problem = f"{len(matches)} columns are named {wanted!r}" if matches else f"it has no column {wanted!r}"
    raise ValueError(f"{problem}; give a name or a position from {_listing(names, sample)}")


def coordinate_columns(wanted: list[str] | None, names: list[str], sample: list[list[str]]) -> list[int]:
    if wanted is None:
        columns = _named_axes(names) or _whole_table(names, sample)
        _require_one_unit([names[column] for column in columns])
        return columns
    columns = [find_column(name, names, sample) for name in wanted]
    if len(set(columns)) < len(columns):
        raise ValueError(f"--columns {','.join(wanted)} names a column twice")
    return columns


def _forms(name: str) -> tuple[str, str]:
    return name.casefold(), _UNIT.sub("", name).casefold()


def _named_axes(names: list[str]) -> list[int]:
    axes = sorted(
        (m[1], column) for column, name in enumerate(names) if (m := _AXIS.fullmatch(_forms(name)[1]))
    )
    if "".join(axis for axis, _ in axes) not in ("xy", "xyz"):
        return []
    return [column for _, column in axes]


def _require_one_unit(names: list[str]) -> None:
    units = [m[1] or m[2] for name in names if (m := _NAMED_UNIT.search(name.casefold()))]
    if len({_MICROMETRE.sub("um", unit) for unit in units}) > 1:
        raise ValueError(
            f"the columns {', '.join(map(repr, names))} differ in unit; "
            "convert them to one, or pass --columns to take them as they are"
        )


def _whole_table(names: list[str], sample: list[list[str]]) -> list[int]:
    """A narrow table of numbers alone, unless a column looks like an index, a label or a weight."""
    filled = [column for column in range(len(names)) if any(row[column] for row in sample)]
    values = [[_rough_value(row[column]) for row in sample if is_number(row[column])] for column in filled]
    whole = [all(value.is_integer() for value in column) for column in values]
    counts_up = any(
        is_whole and len(column) > 2 and all(b == a + 1 for a, b in pairwise(column))
        for column, is_whole in zip(values, whole, strict=True)
    )
    narrow = len(filled) <= (2 if any(names) else 3)
    misnamed = len(filled) > 1 and any(_NO_COORDINATE.fullmatch(_forms(name)[1]) for name in names)
    if narrow and filled == numeric_columns(sample) and len(set(whole)) == 1 and not (counts_up or misnamed):
        return filled
    raise ValueError(f"pass --columns to say which are the coordinates, from {_listing(names, sample)}")


def _rough_value(number: str) -> float:
    """Takes the last mark for the decimal one, which is enough to tell an index or a label."""
    number = number.replace(",", ".").replace("\u2212", "-")
    return float(re.sub(r"['\s]|\.(?=.*\.)", "", number))


def _listing(names: list[str], sample: list[list[str]]) -> str:
    entries = [
        f"{column + 1} {name!r}" if name else f"{column + 1} (such as {sample[0][column][:20]!r})"
        for column, name in enumerate(names[:_MOST_LISTED])
    ]
    rest = f" and {len(names) - _MOST_LISTED} more" if len(names) > _MOST_LISTED else ""
    return ", ".join(entries) + rest
