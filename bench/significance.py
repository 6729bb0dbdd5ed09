"""How often are confidence bands wrong, and how much do they find? Run: python bench/significance.py

alarms  Share of featureless clouds with a significant loop, and with any false bar at all.
power   Share of clouds in which exactly the true number of loops is significant.
hard    As alarms, on flat stretches and at small bandwidths, where noise has the most chances.
"""

import argparse
from collections.abc import Callable, Iterator

import numpy as np

import rkpd
from scenes import SHAPES, Points, Rng

METHODS = ("stabilized", "sup", "bottleneck")
CLUTTER = (0, 0.2, 0.4, 0.8)
SIGNAL = {"ring": 2000, "two_rings": 2000, "annulus": 2000, "uneven_rings": 8000}


def segment(rng: Rng, dim: int) -> Points:
    return np.c_[rng.uniform(0, 10, 1000), rng.normal(0, 0.1, (1000, dim - 1))]


def open_ring(rng: Rng) -> Points:
    """A C in clutter, whose gap is as dense as its inside."""
    angle = rng.uniform(0, 1.7 * np.pi, 600)
    arc = np.c_[np.cos(angle), np.sin(angle)] * rng.normal(2, 0.15, (600, 1))
    return np.r_[arc, rng.uniform(-4, 4, (900, 2))]


def bowl(rng: Rng) -> Points:
    """A sphere in clutter, whose opening is as dense as its inside."""
    sphere = SHAPES["sphere"].sample(rng, 1500)
    return np.r_[sphere[sphere[:, 2] < 1.2], rng.uniform(-3, 3, (1500, 3))]


def kde_at(k: int, points: Points) -> rkpd.Density:
    return rkpd.kde(points, bandwidth=rkpd.knn_bandwidth(points, k))


type Scene = Callable[[Rng], rkpd.FilterFunction]
PLAIN: dict[str, Scene] = {
    "square, 300": lambda rng: rkpd.robust_kde(rng.uniform(size=(300, 2))),
    "square, 2000": lambda rng: rkpd.robust_kde(rng.uniform(size=(2000, 2))),
    "blob, 300": lambda rng: rkpd.robust_kde(rng.normal(size=(300, 2))),
    "blob, 2000": lambda rng: rkpd.robust_kde(rng.normal(size=(2000, 2))),
}
HARD: dict[str, Scene] = {
    "square, KDE at sigma(5)": lambda rng: kde_at(5, rng.uniform(size=(1000, 2))),
    "square, KDE at sigma(20)": lambda rng: kde_at(20, rng.uniform(size=(4000, 2))),
    "square, DTM": lambda rng: rkpd.dtm(rng.uniform(size=(500, 2))),
    "C in clutter": lambda rng: rkpd.robust_kde(open_ring(rng)),
    "C in clutter, KDE": lambda rng: rkpd.kde(open_ring(rng)),
    "segment, DTM": lambda rng: rkpd.dtm(segment(rng, 2)),
    "blob in wide clutter": lambda rng: rkpd.robust_kde(
        np.r_[rng.normal(0, 0.4, (300, 2)), rng.uniform(-12, 12, (3000, 2))]
    ),
    "long interval, KDE": lambda rng: rkpd.kde(rng.uniform(0, 120, 400), bandwidth=1),
    "interval": lambda rng: rkpd.robust_kde(segment(rng, 1)),
    "segment in 2-D": lambda rng: rkpd.robust_kde(segment(rng, 2)),
    "segment in 3-D": lambda rng: rkpd.robust_kde(segment(rng, 3)),
    "cube, KDE at sigma(20)": lambda rng: kde_at(20, rng.uniform(size=(3000, 3))),
    "bowl in clutter, KDE": lambda rng: rkpd.kde(bowl(rng)),
}


def significant_counts(f: rkpd.FilterFunction, seed: int, args: argparse.Namespace) -> Iterator[list[int]]:
    """For each method, the significant bars in dimensions 0 to 2."""
    d = f.diagram(max_dim=2)
    for method in args.methods:
        kept = d.significant(f.confidence_band(args.alpha, seed, method=method))
        yield [len(kept[dim]) for dim in kept.dims]


def report_alarms(scenes: dict[str, Scene], seeds: range, args: argparse.Namespace) -> None:
    print(f"{'false alarms: loop, any':28}" + "".join(f"{method:>16}" for method in args.methods))
    for name, fit in scenes.items():
        found = np.array([list(significant_counts(fit(np.random.default_rng(s)), s, args)) for s in seeds])
        rates = zip((found[..., 1] > 0).mean(0), (found.sum(2) > 1).mean(0), strict=True)
        print(f"{name:28}" + "".join(f"{loop:9.1%}{other:7.1%}" for loop, other in rates), flush=True)


def report_power(seeds: range, args: argparse.Namespace) -> None:
    print(f"{'power':20}{'clutter':>8}" + "".join(f"{method:>16}" for method in args.methods))
    for name, n in SIGNAL.items():
        for clutter in CLUTTER:
            fits = ((rkpd.robust_kde(SHAPES[name].draw(s, n, clutter)[0]), s) for s in seeds)
            found = np.array([list(significant_counts(f, s, args)) for f, s in fits])
            rates = (found[..., 1] == SHAPES[name].count).mean(0)
            print(f"{name:20}{clutter:8}" + "".join(f"{rate:16.0%}" for rate in rates), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--only", choices=("alarms", "power", "hard"))
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=METHODS)
    parser.add_argument("--alpha", type=float, default=0.05)
    parser.add_argument(
        "--clouds", type=int, default=200, help="for each row of alarms; power takes an eighth"
    )
    parser.add_argument("--first-seed", type=int, default=1000)
    args = parser.parse_args()
    seeds = range(args.first_seed, args.first_seed + args.clouds)
    if args.only in (None, "alarms"):
        report_alarms(PLAIN, seeds, args)
    if args.only in (None, "power"):
        report_power(seeds[::8], args)
    if args.only in (None, "hard"):
        report_alarms(HARD, seeds, args)


if __name__ == "__main__":
    main()
