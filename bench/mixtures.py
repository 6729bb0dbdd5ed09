"""How often are the defaults wrong on random mixtures of parts? Run: python bench/mixtures.py"""

import argparse

import rkpd
from hard_scenes import random_mixture, random_parts


def betti_numbers(density: rkpd.Density) -> list[int]:
    bars = density.diagram().significant(density.confidence_band(seed=0))
    return [len(bars[dim]) for dim in bars.dims]


def report_clean_blobs(seeds: range) -> None:
    thinned = lost = 0
    for points in map(random_mixture, seeds):
        robust = rkpd.robust_kde(points)
        thinned += robust.rejected_share > 0.1
        # With next to nothing rejected, the two differ only by the chance of the bootstrap.
        lost += robust.rejected_share > 0.02 and betti_numbers(robust)[0] < betti_numbers(rkpd.kde(points))[0]
    print(f"Of {len(seeds)} clean mixtures of blobs, {thinned} lose over a tenth of their points.")
    print(f"{lost} lose over 2% of them, and a component that is significant under the KDE.")


def report_parts(seeds: range) -> None:
    right = sum(betti_numbers(rkpd.robust_kde(points)) == truth for points, truth in map(random_parts, seeds))
    print(f"Of {len(seeds)} clouds of rings and blobs at many scales, {right} get their true Betti numbers.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs=2, default=(10_000, 12_000), metavar=("FIRST", "END"))
    seeds = range(*parser.parse_args().seeds)
    report_clean_blobs(seeds)
    report_parts(seeds)


if __name__ == "__main__":
    main()
