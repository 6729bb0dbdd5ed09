"""How well do rkpd's defaults recover known topology? Run: python bench/recovery.py [error|gap]

error  Bottleneck distance to the diagram of the KDE of the signal alone, as a share of the largest
       true persistence (0.5 means that a true feature is gone). The bandwidth is sigma(k).
gap    Share of clouds in which, with every setting at its default, the weakest true feature is at
       least three times as persistent as the strongest false one.
"""

import argparse
import itertools
from collections.abc import Mapping
from pathlib import Path

import numpy as np

import hard_scenes
import rkpd
from scenes import SHAPES, Points, Shape

CLUTTER = (0, 0.2, 0.8, 2)
PAPER = rkpd.Hampel(quantiles=(0.5, 0.9, 0.95))


def errors(cloud: Points, signal: Points, k: int, dim: int) -> list[float]:
    """Of the plain KDE, the paper's recipe and the default loss."""
    sigma = rkpd.knn_bandwidth(cloud, k)
    truth = rkpd.kde(signal, bandwidth=sigma).diagram()[dim]
    scale = np.diff(truth).max(initial=1e-300)
    losses = (rkpd.Squared(), PAPER, rkpd.Hampel())
    estimates = (rkpd.robust_kde(cloud, bandwidth=sigma, loss=loss).diagram()[dim] for loss in losses)
    return [min(1.0, rkpd.bottleneck(truth, pairs) / scale) for pairs in estimates]


def report_error(shapes: Mapping[str, Shape], seeds: range) -> None:
    rows = []
    print(f"{'shape':18}{'n':>6}{'k':>4}{'clutter':>8}{'kde':>7}{'paper':>7}{'rkpd':>7}")
    for (name, shape), (n, k), clutter in itertools.product(shapes.items(), ((600, 5), (1500, 20)), CLUTTER):
        rows.append(np.mean([errors(*shape.draw(seed, n, clutter), k, shape.dim) for seed in seeds], axis=0))
        print(f"{name:18}{n:6}{k:4}{clutter:8}" + "".join(f"{e:7.2f}" for e in rows[-1]), flush=True)
    table = np.array(rows)
    summaries = {
        "mean error": table.mean(axis=0),
        "worst on clean data": table[:: len(CLUTTER)].max(axis=0),
        "worst excess over the kde": (table - table[:, :1]).max(axis=0),
    }
    for label, values in summaries.items():
        print(f"{label:36}" + "".join(f"{value:7.3f}" for value in values))


def stands_out(pairs: np.ndarray, count: int) -> bool:
    lengths = np.r_[np.diff(pairs).ravel(), np.zeros(count + 1)]
    return bool(lengths[count - 1] > max(3 * lengths[count], 0.02 * lengths[0]))


def report_gap(shapes: Mapping[str, Shape], seeds: range) -> None:
    shares = []
    for (name, shape), n, clutter in itertools.product(shapes.items(), (1000, 20_000), CLUTTER):
        diagrams = (rkpd.diagram(shape.draw(seed, n, clutter)[0]) for seed in seeds)
        shares.append(np.mean([stands_out(diagram[shape.dim], shape.count) for diagram in diagrams]))
        print(f"{name:18}{n:6}{clutter:8}{shares[-1]:7.2f}", flush=True)
    print(f"true features stand out in {np.mean(shares):.1%} of clouds")


def main() -> None:
    reports = {"error": report_error, "gap": report_gap}
    groups = {"standard": SHAPES, "shapes": hard_scenes.OTHER_SHAPES, "clutter": hard_scenes.OTHER_CLUTTER}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("score", nargs="?", choices=reports, help="default: both")
    parser.add_argument("--scenes", choices=groups, default="standard")
    parser.add_argument("--mpeg7", type=Path, metavar="FOLDER", help="take outlines from here as the scenes")
    parser.add_argument("--seeds", type=int, nargs=2, default=(0, 5), metavar=("FIRST", "END"))
    options = parser.parse_args()
    shapes = hard_scenes.outlines(options.mpeg7) if options.mpeg7 else groups[options.scenes]
    for score in [options.score] if options.score else reports:
        reports[score](shapes, range(*options.seeds))


if __name__ == "__main__":
    main()
