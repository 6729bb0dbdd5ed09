"""A tight clump that holds most of the points sets the bandwidth only if the shape is in it."""

import numpy as np
import pytest

import rkpd


def significant_loops(points):
    fit = rkpd.robust_kde(points)
    return len(fit.diagram().significant(fit.confidence_band(seed=0))[1])


@pytest.mark.parametrize(
    ("sizes", "spread"), [([2500], 0.001), ([2500], 0.05), ([20_000], 0.01), ([2000, 2000], 0.003)]
)
def test_marker_beads_leave_the_loops(sizes, spread):
    rng = np.random.default_rng(4)
    beads = [
        rng.normal(centre, spread, (size, 2)) for size, centre in zip(sizes, [(-3, 3), (3, -3)], strict=False)
    ]
    assert significant_loops(np.vstack([rkpd.datasets.two_rings(1500, seed=4), *beads])) == 2


@pytest.mark.parametrize("clutter", ["standard_normal", "standard_cauchy", "random"])
def test_a_small_ring_in_wide_clutter_keeps_its_loop(clutter):
    rng = np.random.default_rng(5)
    angle = rng.uniform(0, 2 * np.pi, 1000)
    ring = 0.02 * np.c_[np.cos(angle), np.sin(angle)] + rng.normal(0.5, 0.001, (1000, 2))
    assert significant_loops(np.r_[ring, getattr(rng, clutter)((1000, 2))]) == 1
