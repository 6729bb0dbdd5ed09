"""The time of each public feature, from Python and from the command line, on small and large clouds.

Run: python bench/features.py [--sizes 1e3 1e5] [--cloud FILE COLUMNS]... [--only TEXT]
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

import rkpd
from baseline import Array
from rkpd.cli._layout import Format
from rkpd.cli._read import Selection, read_cloud
from rkpd.sklearn import RobustPersistence
from scenes import SHAPES

CLUTTER = 0.4
type Work = Callable[[], object]


def best_seconds(work: Work) -> float:
    times: list[float] = []
    while sum(times) < 0.5 and len(times) < 20:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def python(*arguments: str) -> None:
    subprocess.run([sys.executable, *arguments], check=True, stdout=subprocess.DEVNULL)


def cloud_features(points: Array, folder: Path) -> dict[str, Work]:
    fit = rkpd.robust_kde(points)
    band = fit.confidence_band(seed=0)
    top = points.shape[1] - 1
    clump = np.r_[points[::2], 1e-4 * points[1::2]]
    file = folder / "points.csv"
    step = np.ptp(points, axis=0).max() / 32
    np.savetxt(file, points, delimiter=",", header=",".join("xyz"[: top + 1]), comments="")

    def cycle() -> None:
        diagram = fit.diagram()
        if top and len(diagram[top]):
            diagram.cycle(top, 0)

    def plot() -> None:
        rkpd.plot.overview(fit, band=band).savefig(folder / "overview.png")
        plt.close()

    return {
        "default diagram": lambda: rkpd.diagram(points),
        "the same, a point at 1e9": lambda: rkpd.diagram(np.r_[points, 1e9 + points[:1]]),
        "the same, half in a clump": lambda: rkpd.diagram(clump, bandwidth=fit.bandwidth),
        "the same, rounded to 32 steps": lambda: rkpd.diagram(step * np.round(points / step)),
        "Matern 3/2 diagram": lambda: rkpd.diagram(points, kernel="matern32"),
        "DTM diagram": lambda: rkpd.dtm(points).diagram(),
        "values at the points": lambda: fit(points),
        "DTM at the points": lambda: rkpd.dtm(points)(points),
        "confidence band": lambda: fit.confidence_band(seed=0),
        "diagram and a cycle": cycle,
        "diagram and labels": lambda: fit.diagram().labels(1),
        "persistence influence": lambda: fit.persistence_influence(points[:1]),
        "overview plot": plot,
        "reading a CSV file": lambda: read_cloud(file, Selection(), Format()),
        "command line": lambda: python("-m", "rkpd", str(file)),
    }


def other_features() -> Iterator[tuple[str, Work]]:
    yield "python -c 'import numpy'", partial(python, "-c", "import numpy")
    yield "python -c 'import rkpd'", partial(python, "-c", "import rkpd")
    for dim in (10, 100):
        points = np.random.default_rng(dim).normal(size=(10_000, dim))
        points[:2000] *= 3
        yield f"weights of 10,000 points in {dim}-D", partial(rkpd.robust_kde, points)
    clouds = [rkpd.datasets.two_rings(200, seed=seed) for seed in range(200)]
    yield "diagrams of 200 clouds of 280 points", partial(RobustPersistence().fit_transform, clouds)


def clouds_of(options: argparse.Namespace) -> dict[str, Array]:
    if options.cloud:
        return {
            Path(file).stem: read_cloud(Path(file), Selection(columns.split(",")), Format()).points
            for file, columns in options.cloud
        }
    return {
        f"{shape} {size:,.0f}": SHAPES[shape].draw(11, round(size / (1 + CLUTTER)), CLUTTER)[0]
        for shape in ("two_rings", "sphere")
        for size in options.sizes
    }


def main() -> None:
    parser = argparse.ArgumentParser(description="Time each public feature.")
    parser.add_argument("--sizes", type=float, nargs="+", default=[1e3, 1e5], help="of the generated clouds")
    parser.add_argument(
        "--cloud", nargs=2, action="append", metavar=("FILE", "COLUMNS"), help="in their place"
    )
    parser.add_argument("--only", default="", help="time the features whose name contains this text")
    options = parser.parse_args()

    clouds = clouds_of(options)
    rows: dict[str, list[float]] = {}
    for points in clouds.values():
        with tempfile.TemporaryDirectory() as folder:
            for name, work in cloud_features(points, Path(folder)).items():
                if options.only in name:
                    rows.setdefault(name, []).append(best_seconds(work))
    if not options.cloud:
        rows.update((name, [best_seconds(work)]) for name, work in other_features() if options.only in name)
    print(f"{'milliseconds':40}" + "".join(f"{name:>20}" for name in clouds))
    for name, times in rows.items():
        print(f"{name:40}" + "".join(f"{1e3 * seconds:20.1f}" for seconds in times))


if __name__ == "__main__":
    main()
