"""Faint or sparse features survive beside strong ones."""

import numpy as np
import pytest

import rkpd
from recovery import stands_out
from scenes import SHAPES, circle


def two_sizes(seed, small_radius, crowded, sparse, clutter):
    rng = np.random.default_rng(seed)
    rings = circle(rng, sparse, 2.4, (1, 1), 0.04), circle(rng, crowded, small_radius, (-2.7, -2.7), 0.05)
    return np.vstack([*rings, rng.uniform(-4, 4, (clutter, 2))])


def test_the_sparsest_ring_survives_heavy_clutter():
    clouds = (SHAPES["uneven_rings"].draw(seed, 1000, 2)[0] for seed in range(100, 110))
    assert sum(stands_out(rkpd.diagram(cloud)[1], 3) for cloud in clouds) >= 7


def test_a_faint_ring_is_kept_and_the_clutter_is_still_rejected():
    density = rkpd.robust_kde(two_sizes(100, 1, 5000, 1500, 10_000), bandwidth=0.1)
    assert density.rejected[:1500].mean() < 0.02
    assert density.rejected[6500:].mean() > 0.5
    assert stands_out(density.diagram()[1], 2)
    assert density.inlyingness(density.points) == pytest.approx(
        density.weights / density.weights.max(), abs=1e-3
    )


def test_the_band_refits_a_faint_ring_as_the_fit_did():
    density = rkpd.robust_kde(two_sizes(100, 1, 10_000, 4500, 40_000), bandwidth=0.15)
    assert len(density.diagram().significant(density.confidence_band(resamples=19, seed=0))[1]) == 2


@pytest.mark.parametrize(
    "scene", [(0.6, 1000, 200, 0), (0.6, 3000, 300, 0), (0.3, 3000, 1000, 1000), (0.3, 20_000, 2000, 0)]
)
def test_a_large_sparse_ring_shows_beside_a_small_crowded_one(scene):
    diagram = rkpd.diagram(two_sizes(100, *scene))
    crowded, sparse, false = np.r_[np.diff(diagram[1]).ravel(), 0][:3]
    assert sparse > max(3 * false, 0.002 * crowded)


def test_a_ring_is_no_stray_beside_a_distant_bead():
    rng = np.random.default_rng(100)
    cloud = np.r_[circle(rng, 300, 2, (0, 0), 0.04), rng.normal(-5, 0.01, (3000, 2))]
    assert stands_out(rkpd.diagram(cloud)[1], 1)
