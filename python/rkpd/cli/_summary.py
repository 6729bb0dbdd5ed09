"""What the command found, as data and as text."""

import math
from typing import Any

import numpy as np

from rkpd._density import Density, KernelDistance
from rkpd._dtm import Dtm
from rkpd.cli._analysis import Analysis

_KINDS = ("component", "loop", "void", "3-cycle")
_MOST_PRINTED = 20


def summarise(analysis: Analysis) -> dict[str, Any]:
    """Fit for strict JSON: an infinite value is None."""
    options, cloud, fit, diagram = analysis.options, analysis.cloud, analysis.fit, analysis.diagram
    summary = {
        "file": str(options.file),
        "columns": cloud.labels,
        "points": len(cloud.points),
        "notes": cloud.notes,
        "method": options.method,
    }
    if isinstance(fit, Dtm):
        summary["mass"] = fit.mass
    if isinstance(fit, Density | KernelDistance):
        summary |= {
            "kernel": fit.kernel,
            "bandwidth": fit.bandwidth,
            "loss": repr(fit.loss),
            "converged": fit.converged,
            "rejected": int(fit.rejected.sum()),
            "rejected_share": fit.rejected_share,
        }
    return summary | {
        "alpha": options.alpha,
        "seed": options.seed,
        "superlevel": diagram.superlevel,
        "bars": [len(diagram[dim]) for dim in diagram.dims],
        "significant": [len(analysis.significant[dim]) for dim in diagram.dims],
        "features": [feature for dim in diagram.dims for feature in _features(analysis, dim)],
    }


def _features(analysis: Analysis, dim: int) -> list[dict[str, Any]]:
    d, threads = analysis.significant, analysis.options.threads
    columns = {
        "birth": d.births(dim),
        "death": d.deaths(dim),
        "persistence": d[dim][:, 1] - d[dim][:, 0],
    }
    # A component is best placed by its peak, and a loop or void by the point that fills it.
    locations = (d.death_locations if dim else d.birth_locations)(dim, threads=threads)
    return [
        {"dim": dim, "index": index}
        | {
            name: float(values[index]) if np.isfinite(values[index]) else None
            for name, values in columns.items()
        }
        | {"location": location}
        for index, location in enumerate(locations.tolist())
    ]


def as_text(summary: dict[str, Any]) -> str:
    names = [_printable(name) for name in summary["columns"]]
    facts = {"points": f"{summary['points']:,} ({', '.join(names)})", "method": summary["method"]}
    if "mass" in summary:
        facts["mass"] = f"{summary['mass']:.4g}"
    else:
        facts["bandwidth"] = f"{summary['bandwidth']:.4g}"
        facts["rejected"] = f"{summary['rejected_share']:.1%} ({_count(summary['rejected'], 'point')})"
    counts = ", ".join(
        _count(count, kind) for count, kind in zip(summary["significant"], _KINDS, strict=False)
    )
    facts["significant"] = f"{counts} (alpha = {summary['alpha']:g})"
    lines = [f"{name:<12} {value}" for name, value in facts.items()]
    if summary["features"]:
        lines += ["", *_table(summary, names)]
    return "\n".join(lines)


def _table(summary: dict[str, Any], names: list[str]) -> list[str]:
    shown = [feature for feature in summary["features"] if feature["index"] < _MOST_PRINTED]
    locations = np.array([feature["location"] for feature in shown])
    # A distance to measure has no bandwidth, but its levels are lengths.
    resolution = summary.get("bandwidth") or np.median([feature["birth"] for feature in shown])
    rows = [["feature", "persistence", "birth", "death", *names]]
    for feature, location in zip(shown, locations, strict=True):
        levels = [feature[name] for name in ("persistence", "birth", "death")]
        rows.append(
            [f"{_KINDS[feature['dim']]} {feature['index']}"]
            + ["inf" if level is None else f"{level:.3g}" for level in levels]
            + [_coordinate(value, resolution) for value in location]
        )
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:], strict=True)])
        for row in rows
    ]
    if hidden := len(summary["features"]) - len(shown):
        lines.append(f"and {hidden:,} less persistent ones, which --json lists")
    return lines


def _coordinate(value: float, resolution: float) -> str:
    """Rounded to about a tenth of the resolution, however far from the origin."""
    if resolution <= 0:
        return f"{value:.10g}"
    decimals = 1 - math.floor(math.log10(resolution))
    rounded = round(value, decimals) + 0.0  # Turns -0 into 0.
    if rounded == 0 or (decimals < 7 and abs(rounded) < 1e15):
        return f"{rounded:.{decimals if 0 < decimals < 7 else 0}f}"
    return f"{rounded:.{np.clip(math.floor(math.log10(abs(rounded))) + decimals, 0, 16)}e}"


def _count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _printable(name: str) -> str:
    return name if name.isprintable() else repr(name)
