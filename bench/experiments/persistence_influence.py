"""Section 5.2: how far a ring of distant outliers moves the function and the diagram of an annulus."""

import numpy as np
from common import METHODS, Array, Method, draw_cloud, make_parser, report
from matplotlib.figure import Figure

import rkpd
from rkpd import datasets

K = 5
OUTLIERS = 100
STEP = 0.25  # about 0.6 bandwidths
MARGIN = 5  # the outliers' own width, and their kernels'
MEASURES = ("sup norm", "H0 bottleneck", "H1 bottleneck", "H0 1-Wasserstein", "H1 1-Wasserstein")


def draw_outliers(rng: np.random.Generator, radius: int) -> Array:
    return datasets.circle(OUTLIERS, seed=rng) * rng.uniform(radius, radius + 1, (OUTLIERS, 1))


def grid_out_to(radius: int) -> rkpd.Grid:
    """All such grids share their nodes, so the clean cloud has one diagram on them all."""
    return rkpd.Grid([-radius - MARGIN] * 2, STEP, round(2 * (radius + MARGIN) / STEP) + 1)


def influences(method: Method, points: Array, outliers: dict[int, Array], threads: int | None) -> Array:
    """Each measure at each radius, as a share of the persistence of the annulus's own loop."""
    bandwidth = method.bandwidth(points, K, threads)
    before = method.fit(points, K, bandwidth, threads)
    widest = grid_out_to(max(outliers))
    values, diagram = before.on_grid(widest, threads=threads), before.diagram(widest, threads=threads)
    rows = []
    for radius, added in outliers.items():
        after, grid = method.fit(np.r_[points, added], K, bandwidth, threads), grid_out_to(radius)
        window = slice((widest.shape[0] - grid.shape[0]) // 2, (widest.shape[0] + grid.shape[0]) // 2)
        change = np.abs(after.on_grid(grid, threads=threads) - values[window, window]).max()
        moved = after.diagram(grid, threads=threads)
        distances = [
            rkpd.wasserstein(diagram, moved, dim, p, threads=threads) for p in (np.inf, 1) for dim in (0, 1)
        ]
        rows.append([change, *distances])
    return np.array(rows) / np.ptp(diagram[1][0])


def plot(radii: list[int], means: Array, points: Array, outliers: Array) -> Figure:
    figure = Figure(figsize=(13, 7.5), layout="constrained")
    cloud, *panels = figure.subplots(2, 3).ravel()
    draw_cloud(cloud, np.r_[points, outliers], len(points), f"outliers at r = {radii[0]}")
    for axes, measure, curves in zip(panels, MEASURES, means.T, strict=True):
        for method, curve in zip(METHODS, curves.T, strict=True):
            axes.plot(radii, curve, "o-", color=method.colour, label=method.name, markersize=3)
        axes.set(title=measure, xlabel="r", ylabel="influence / persistence of the loop")
        axes.set_yscale("symlog", linthresh=1e-4)
        axes.set_ylim(bottom=0)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=len(METHODS))
    return figure


def main() -> None:
    parser = make_parser(__doc__, 20, "clouds")
    parser.add_argument(
        "--radii", type=int, nargs="+", default=list(range(10, 101, 10)), help="of the outliers"
    )
    options = parser.parse_args()
    rng, radii = np.random.default_rng(options.seed), sorted(set(options.radii))
    results = []
    for _ in range(options.repeats):
        points = datasets.annulus(seed=rng)
        outliers = {radius: draw_outliers(rng, radius) for radius in radii}
        results.append([influences(method, points, outliers, options.threads) for method in METHODS])
    means = np.mean(results, axis=0)
    rows = [
        [str(radii[i]), method.name, *(f"{value:.3g}" for value in by_radius[i])]
        for i in sorted({0, len(radii) - 1})
        for method, by_radius in zip(METHODS, means, strict=True)
    ]
    figure = plot(radii, means, points, outliers[radii[0]])
    report(options.output, "persistence_influence", ["r", "Method", *MEASURES], rows, figure)


if __name__ == "__main__":
    main()
