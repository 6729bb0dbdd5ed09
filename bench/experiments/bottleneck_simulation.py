"""Section 5.1: how far clutter moves the loops of two rings, in bottleneck distance."""

import numpy as np
from common import DTM, KDE, METHODS, Array, Method, draw_cloud, make_parser, report
from matplotlib.figure import Figure
from scipy.stats import wilcoxon

import rkpd
from rkpd import datasets

SIGNAL = 300
K = 5
CLUTTER = (0.2, 0.3, 0.4, 0.8)  # the paper's three levels, and the last one of the reference results
GRID = rkpd.Grid([-5, -5], 0.1, 101)


def errors(method: Method, points: Array, threads: int | None) -> tuple[float, float]:
    """The distance to the clean cloud's plain diagram, and its ratio to that diagram's longest loop."""
    bandwidth = method.bandwidth(points, K, threads)
    plain = DTM if method is DTM else KDE
    clean = plain.fit(points[:SIGNAL], K, bandwidth, threads).diagram(GRID, threads=threads)
    noisy = method.fit(points, K, bandwidth, threads).diagram(GRID, threads=threads)
    distance = rkpd.bottleneck(noisy, clean, 1, threads=threads)
    return distance, distance / np.ptp(clean[1][0])


def plot(shares: Array, example: Array) -> Figure:
    figure = Figure(figsize=(16, 3.8), layout="constrained")
    cloud, *panels = figure.subplots(1, 1 + len(CLUTTER))
    draw_cloud(cloud, example, SIGNAL, f"clutter {CLUTTER[2]}")
    for axes, clutter, level in zip(panels, CLUTTER, shares, strict=True):
        boxes = axes.boxplot(level, patch_artist=True, medianprops={"color": "black"})["boxes"]
        for box, method in zip(boxes, METHODS, strict=True):
            box.set_facecolor(method.colour)
        axes.set_xticklabels([method.name for method in METHODS], rotation=30, ha="right")
        axes.set(title=f"clutter {clutter}", ylim=(0, 1.05 * shares.max()))
    panels[0].set_ylabel("H1 bottleneck / longest clean loop")
    return figure


def main() -> None:
    options = make_parser(__doc__, 100, "clouds at each level of clutter").parse_args()
    rng = np.random.default_rng(options.seed)
    clouds = [
        [datasets.two_rings(SIGNAL, clutter=c, seed=rng) for _ in range(options.repeats)] for c in CLUTTER
    ]
    results = [
        [[errors(m, points, options.threads) for m in METHODS] for points in level] for level in clouds
    ]
    distances, shares = np.moveaxis(results, -1, 0)
    rows = []
    for clutter, distance, share in zip(CLUTTER, distances, shares, strict=True):
        for i, method in enumerate(METHODS):
            gain = share[:, i] - share[:, METHODS.index(KDE)]
            p_value = f"{wilcoxon(gain[gain != 0], alternative='less').pvalue:.1g}" if gain.any() else ""
            spread = f"{distance[:, i].mean():.4f} ({distance[:, i].std(ddof=1):.4f})"
            rows.append([str(clutter), method.name, spread, f"{share[:, i].mean():.2f}", p_value])
    header = ["Clutter", "Method", "Distance (sd)", "Share of the longest loop", "p, share below the KDE's"]
    report(options.output, "bottleneck_simulation", header, rows, plot(shares, clouds[2][0]))


if __name__ == "__main__":
    main()
