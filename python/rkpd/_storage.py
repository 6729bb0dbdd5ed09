"""Diagrams in files. docs/exchange.md defines the format."""

import json
import math
import os
import shutil
from pathlib import Path

from rkpd._bars import check_diagram
from rkpd._diagram import MAX_DIMENSION, Diagram

FORMAT = "rkpd-diagram"
VERSION = 1

type PathLike = str | os.PathLike[str]


def write_atomically(path: PathLike, content: bytes) -> None:
    """A reader, or a crash, sees the old file or the whole new one."""
    target = Path(os.path.realpath(path))
    if target.exists() and not target.is_file():
        raise OSError(f"{os.fspath(path)} is not a regular file; name a file to write")
    draft = target.with_name(f".rkpd-{os.urandom(8).hex()}.tmp")
    try:
        with open(draft, "xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    finally:
        if draft.exists():
            draft.unlink()


def save(diagram: Diagram, path: PathLike) -> None:
    """Write a diagram's direction, dimensions and bars to a JSON file, atomically and without rounding."""
    check_diagram(diagram)
    pairs = [
        [[end if math.isfinite(end) else None for end in bar] for bar in diagram[dim].tolist()]
        for dim in diagram.dims
    ]
    document = {"format": FORMAT, "version": VERSION, "superlevel": diagram.superlevel, "pairs": pairs}
    write_atomically(path, json.dumps(document).encode() + b"\n")


def load(path: PathLike) -> Diagram:
    """Read a file that `save` wrote. Anything else raises ValueError; no content is ever run."""
    content = Path(path).read_bytes()
    try:
        return _parse(json.loads(content, parse_int=float))
    except (ValueError, RecursionError) as error:
        raise ValueError(f"cannot load {os.fspath(path)} as a diagram: {error}") from None


def _parse(document: object) -> Diagram:
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise ValueError(f'it lacks "format": "{FORMAT}"')
    version, superlevel, pairs = (document.get(key) for key in ("version", "superlevel", "pairs"))
    if not isinstance(version, float):
        raise ValueError('"version" must be a number')
    if version != VERSION:
        raise ValueError(f"it has version {version:g}, and this rkpd reads version {VERSION}; upgrade rkpd")
    if not isinstance(superlevel, bool):
        raise ValueError('"superlevel" must be true or false')
    if not isinstance(pairs, list) or not all(isinstance(bars, list) for bars in pairs):
        raise ValueError('"pairs" must hold a list of bars for each dimension')
    if len(pairs) > MAX_DIMENSION + 1:
        raise ValueError(f"it has {len(pairs)} dimensions, past the limit of {MAX_DIMENSION + 1}")
    rows = {
        dim: [_parse_bar(bar, dim, row) for row, bar in enumerate(bars)] for dim, bars in enumerate(pairs)
    }
    return Diagram(rows, superlevel=superlevel)


def _parse_bar(bar: object, dim: int, row: int) -> tuple[float, float]:
    if isinstance(bar, list) and len(bar) == 2:
        low, high = bar
        if _is_end(low) and _is_end(high):
            return -math.inf if low is None else low, math.inf if high is None else high
    raise ValueError(f"bar {row} of dimension {dim} must be [low, high], each a finite number or null")


def _is_end(value: object) -> bool:
    return value is None or (isinstance(value, float) and math.isfinite(value))
