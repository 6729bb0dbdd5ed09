"""Decides which columns hold the coordinates."""

import re
from itertools import pairwise

from rkpd.cli._layout import numeric_columns

_UNIT = re.compile(r"\s*(\[.*\]|\(.*\))$")
_AXIS = re.compile(r"([xyz])(?:[_ ]([nu\u03bc\ufffdmck]?m|px))?")
_LENGTH_UNIT = re.compile(r"[_ \[(]([nu\u03bc\ufffdmck]?m|px)[\])]?$")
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
        return _named_axes(names) or _whole_table(names, sample)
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
    chosen = [names[column] for _, column in axes]
    units = {m[1].replace("\u03bc", "u") for name in chosen if (m := _LENGTH_UNIT.search(name.casefold()))}
    if len(units) > 1:
        raise ValueError(f"the columns {', '.join(map(repr, chosen))} differ in unit; convert them to one")
    return [column for _, column in axes]


def _whole_table(names: list[str], sample: list[list[str]]) -> list[int]:
    """A narrow table of numbers alone, unless a column looks like an index or a label."""
    filled = [column for column in range(len(names)) if any(row[column] for row in sample)]
    cells = [[row[column] for row in sample] for column in filled]
    whole = [all(cell.lstrip("-").isdecimal() for cell in column) for column in cells]
    counts_up = any(
        is_whole and len(column) > 2 and all(int(b) == int(a) + 1 for a, b in pairwise(column))
        for column, is_whole in zip(cells, whole, strict=True)
    )
    narrow = len(filled) <= (2 if any(names) else 3)
    if narrow and filled == numeric_columns(sample) and len(set(whole)) == 1 and not counts_up:
        return filled
    raise ValueError(f"pass --columns to say which are the coordinates, from {_listing(names, sample)}")


def _listing(names: list[str], sample: list[list[str]]) -> str:
    entries = [
        f"{column + 1} {name!r}" if name else f"{column + 1} (such as {sample[0][column][:20]!r})"
        for column, name in enumerate(names[:_MOST_LISTED])
    ]
    rest = f" and {len(names) - _MOST_LISTED} more" if len(names) > _MOST_LISTED else ""
    return ", ".join(entries) + rest
