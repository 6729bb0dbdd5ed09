"""The files that the command writes."""

import csv
import io
import json
import os
import re
from argparse import Namespace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from rkpd._exchange import to_table
from rkpd._storage import save, write_atomically
from rkpd._subset import which_are_in
from rkpd.cli._analysis import Analysis

STANDARD_OUTPUT = Path("-")
_SUFFIXES = {"plot": (".png", ".pdf", ".svg"), "diagram": (".csv", ".json"), "save-weights": (), "json": ()}
# How rkpd's own tables and JSON begin. Any other such file may be data that was meant as an input.
_OWN_START = re.compile(rb'(line|row),weight,rejected,|dim,birth,death,|\{\s*"(file": |format": ?"rkpd)')
_LONGEST_LABEL = 30  # Characters that fit along an axis of the overview.


def check_outputs(options: Namespace) -> None:
    """Refuses, before any work is done, what could not be written or would destroy a file."""
    taken = {"the input": options.file}
    for name, suffixes in _SUFFIXES.items():
        path = getattr(options, name.replace("-", "_"))
        if path is None or (name == "json" and path == STANDARD_OUTPUT):
            continue
        option = f"--{name} {path}"
        for other, other_path in taken.items():
            if _same_file(path, other_path):
                raise ValueError(f"{option} would overwrite {other}; choose another name")
        if suffixes and path.suffix.lower() not in suffixes:
            raise ValueError(f"{option} must end in {' or '.join(suffixes)}")
        if path == STANDARD_OUTPUT or (path.exists() and not path.is_file()):
            raise ValueError(f"{option} is not a regular file; give a file name")
        if not (path.parent.is_dir() and os.access(path.parent, os.W_OK)):
            raise ValueError(f"{option}: {path.parent} is not a folder that you can write to")
        if name != "plot" and path.exists() and not _is_replaceable(path):
            raise ValueError(f"{option} would overwrite a file that rkpd did not write; choose another name")
        taken[f"--{name}"] = path


def as_json(summary: dict[str, Any]) -> str:
    return json.dumps(summary, indent=2, allow_nan=False)


def write_outputs(analysis: Analysis, summary: dict[str, Any]) -> None:
    options = analysis.options
    if options.json not in (None, STANDARD_OUTPUT):
        write_atomically(options.json, as_json(summary).encode() + b"\n")
    if options.diagram and options.diagram.suffix.lower() == ".json":
        save(analysis.diagram, options.diagram)
    elif options.diagram:
        _write_table(_bars(analysis), options.diagram)
    if options.save_weights:
        _write_table(_points(analysis), options.save_weights)
    if options.plot:
        _write_plot(analysis, options.plot)


def _same_file(a: Path, b: Path) -> bool:
    return a.samefile(b) if a.exists() and b.exists() else a.resolve() == b.resolve()


def _is_replaceable(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(100)
    return not start or bool(_OWN_START.match(start))


def _bars(analysis: Analysis) -> list[tuple[str, Any]]:
    d, threads = analysis.diagram, analysis.options.threads
    significant = np.concatenate(which_are_in(d, analysis.significant))
    columns = [*to_table(d).items(), ("significant", significant)]
    for end, locate in (("birth", d.birth_locations), ("death", d.death_locations)):
        locations = np.concatenate([locate(dim, threads=threads) for dim in d.dims])
        columns += zip((f"{end}_{label}" for label in analysis.cloud.labels), locations.T, strict=True)
    return columns


def _points(analysis: Analysis) -> list[tuple[str, Any]]:
    cloud, fit = analysis.cloud, analysis.fit
    return [
        (cloud.unit, cloud.origins),
        ("weight", fit.weights),
        ("rejected", getattr(fit, "rejected", np.zeros(len(cloud.points), dtype=bool))),
        ("cluster", analysis.significant.labels(threads=analysis.options.threads)),
        *zip(cloud.labels, cloud.points.T, strict=True),
    ]


def _write_table(columns: list[tuple[str, Any]], path: Path) -> None:
    # A spreadsheet would run a name that starts like a formula.
    names: list[str] = []
    for name, _ in columns:
        unique = "'" + name if name.startswith(("=", "+", "-", "@")) else name
        while unique in names:
            unique += "_"
        names.append(unique)
    header = io.StringIO()
    csv.writer(header, lineterminator="\n").writerow(names)
    rows = pa.BufferOutputStream()
    table = pa.table([values for _, values in columns], names)
    pa.csv.write_csv(table, rows, pa.csv.WriteOptions(include_header=False))
    write_atomically(path, header.getvalue().encode() + rows.getvalue())


def _axis_label(name: str) -> str:
    """Without control characters, which SVG forbids. A long name keeps its end, where the unit is."""
    name = "".join(letter if letter.isprintable() else " " for letter in name)
    half = _LONGEST_LABEL // 2
    return name if len(name) <= _LONGEST_LABEL else f"{name[:half]}\u2026{name[1 - half :]}"


def _write_plot(analysis: Analysis, path: Path) -> None:
    from matplotlib.figure import Figure  # Slow, so only when asked for.

    from rkpd.plot._overview import SIZE, overview

    figure = overview(
        analysis.fit,
        analysis.diagram,
        band=analysis.band,
        labels=[_axis_label(name) for name in analysis.cloud.labels],
        figure=Figure(SIZE),
        threads=analysis.options.threads,
    )
    picture = io.BytesIO()
    figure.savefig(picture, format=path.suffix[1:].lower(), dpi=130)
    write_atomically(path, picture.getvalue())
