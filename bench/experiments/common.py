"""What the experiments share: the methods compared, the command line and the output."""

import argparse
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

import rkpd

type Array = NDArray[np.float64]


@dataclass(frozen=True)
class Method:
    name: str
    colour: str
    loss: rkpd.Loss | None  # None for the DTM
    own_bandwidth: bool = False

    def bandwidth(self, points: Array, k: int, threads: int | None) -> float:
        if self.own_bandwidth:
            return rkpd.kde(points, threads=threads).bandwidth
        return rkpd.knn_bandwidth(points, k, threads=threads)

    def fit(self, points: Array, k: int, bandwidth: float, threads: int | None) -> rkpd.FilterFunction:
        if self.loss is None:
            return rkpd.dtm(points, mass=k / len(points), threads=threads)
        return rkpd.robust_kde(points, bandwidth=bandwidth, loss=self.loss, threads=threads)


KDE = Method("KDE", "tab:red", rkpd.Squared())
DTM = Method("DTM", "tab:green", None)
METHODS = (
    KDE,
    DTM,
    Method("Authors' recipe", "tab:orange", rkpd.Hampel(quantiles=(0.5, 0.9, 0.95))),
    Method("Default loss", "tab:cyan", rkpd.Hampel()),
    Method("All defaults", "tab:blue", rkpd.Hampel(), own_bandwidth=True),
)


def at_least_two(text: str) -> int:
    if int(text) < 2:
        raise argparse.ArgumentTypeError(f"{text} is too few; give at least 2")
    return int(text)


def make_parser(description: str | None, repeats: int, repeated: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    parser.add_argument("--repeats", type=at_least_two, default=repeats, help=repeated)
    parser.add_argument("--seed", type=int, default=0, help="of all random choices")
    parser.add_argument("--threads", type=int, help="all CPUs if absent")
    parser.add_argument(
        "--output", type=Path, default=Path("results"), help="folder for the table and the figure"
    )
    return parser


def draw_cloud(axes: Axes, points: Array, signal: int, title: str) -> None:
    """The first `signal` rows are dark."""
    axes.scatter(*points[signal:].T, s=4, color="darkgrey")
    axes.scatter(*points[:signal].T, s=4, color="black")
    axes.set(aspect="equal", title=title)


def report(
    folder: Path, name: str, header: Sequence[str], rows: Iterable[Sequence[str]], figure: Figure
) -> None:
    """Print a Markdown table, and save it and the figure."""
    table = "".join(f"| {' | '.join(row)} |\n" for row in [header, ["---"] * len(header), *rows])
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{name}.md").write_text(table)
    figure.savefig(folder / f"{name}.png", dpi=110)
    print(f"{table}\nWrote {folder / name}.md and .png")
