"""How often does the default loss take a clean cluster for clutter? Run: python bench/mixtures.py"""

import argparse

import rkpd
from hard_scenes import random_mixture


def components(density: rkpd.Density) -> int:
    return len(density.diagram(max_dim=0).significant(density.confidence_band(seed=0))[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs=2, default=(10_000, 12_000), metavar=("FIRST", "END"))
    seeds = range(*parser.parse_args().seeds)
    thinned = lost = 0
    for seed in seeds:
        points = random_mixture(seed)
        robust = rkpd.robust_kde(points)
        thinned += robust.rejected_share > 0.1
        # With next to nothing rejected, the two differ only by the chance of the bootstrap.
        lost += robust.rejected_share > 0.02 and components(robust) < components(rkpd.kde(points))
    print(f"of {len(seeds)} mixtures, {thinned} lose over a tenth of their points")
    print(f"and {lost} lose over 2% of them, and a component that is significant under the KDE")


if __name__ == "__main__":
    main()
