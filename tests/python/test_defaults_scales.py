"""One bandwidth must serve parts of very different scale."""

import numpy as np
import pytest

import rkpd
from scenes import circle, sphere


def significant(density):
    bars = density.diagram().significant(density.confidence_band(seed=0))
    return [len(bars[dim]) for dim in bars.dims]


@pytest.mark.parametrize("centre", [(0, 0), (5, 0)])
@pytest.mark.parametrize(("size", "spread"), [(2000, 0.1), (2000, 0.15), (5000, 0.1)])
def test_a_crowded_blob_leaves_a_ring(size, spread, centre):
    rng = np.random.default_rng(20)
    cloud = np.r_[rng.normal(centre, spread, (size, 2)), circle(rng, 500, 2, (0, 0), 0.025)]
    assert significant(rkpd.robust_kde(cloud)) == [2, 1]


@pytest.mark.parametrize("seed", range(2))
def test_a_crowded_blob_does_not_swamp_the_shell_around_it(seed):
    rng = np.random.default_rng(seed)
    cloud = np.r_[rng.normal(0, 0.15, (3000, 3)), sphere(rng, 2000)]
    assert significant(rkpd.robust_kde(cloud)) == [2, 0, 1]


@pytest.mark.parametrize("dim", [1, 2, 3])
@pytest.mark.parametrize("spread", [0.01, 0.1])
def test_a_tight_cluster_leaves_a_wide_one(dim, spread):
    rng = np.random.default_rng(21)
    density = rkpd.robust_kde(np.r_[rng.normal(0, spread, (1000, dim)), rng.normal(20, 2, (300, dim))])
    assert density.rejected_share < 0.01
    assert significant(density)[0] == 2


@pytest.mark.parametrize("strays", [200, 1000])
def test_a_wide_far_group_does_not_blur_two_close_modes(strays):
    rng = np.random.default_rng(22)
    modes = rng.normal(0, 1, (6000, 2)) + np.repeat([(0, 0), (3.5, 0)], 3000, axis=0)
    density = rkpd.robust_kde(np.r_[modes, rng.normal(100, 10, (strays, 2))])
    assert density.bandwidth < 1.5 * rkpd.robust_kde(modes).bandwidth


@pytest.mark.parametrize("jitter", [0.0005, 0.003])
def test_repeated_sightings_of_the_points_of_a_ring_keep_its_loop(jitter):
    rng = np.random.default_rng(23)
    cloud = circle(rng, 400, 1, (0, 0), 0.05).repeat(rng.geometric(0.1, 400), axis=0)
    assert significant(rkpd.robust_kde(rng.normal(cloud, jitter)))[1] == 1


def test_a_wide_far_group_does_not_close_the_hole_in_a_plate():
    rng = np.random.default_rng(26)
    plate = rng.uniform(-1, 1, (4000, 2))
    cloud = np.r_[plate[np.hypot(*plate.T) > 0.3], rng.normal((0, 20), 2, (400, 2))]
    assert significant(rkpd.robust_kde(cloud))[1] == 1


@pytest.mark.parametrize("dim", [5, 10, 50])
@pytest.mark.parametrize("centre", [6, 20])
def test_a_wide_cluster_beside_a_tight_one_is_kept_in_many_dimensions(dim, centre):
    rng = np.random.default_rng(27)
    cloud = np.r_[rng.normal(0, 1, (700, dim)), rng.normal(centre, 3, (300, dim))]
    assert rkpd.robust_kde(cloud).rejected_share < 0.02


@pytest.mark.parametrize("dim", [5, 10, 30])
def test_outliers_to_one_side_are_no_wide_cluster(dim):
    rng = np.random.default_rng(32)
    rejected = rkpd.robust_kde(np.r_[rng.normal(0, 1, (900, dim)), rng.uniform(0, 20, (100, dim))]).rejected
    assert rejected[900:].mean() > 0.95
    assert rejected[:900].mean() < 0.02


@pytest.mark.parametrize("seed", range(6))
def test_heavy_tails_are_no_shape_around_a_bead(seed):
    modes = np.random.default_rng(seed).standard_cauchy(5000) + np.repeat([0, 5], 2500)
    assert significant(rkpd.robust_kde(modes)) == [2]


def test_large_clusters_along_a_curve_stay_apart():
    centres = np.c_[np.arange(100), 15 * np.sin(np.arange(100) / 8)]
    cloud = np.random.default_rng(28).normal(centres.repeat(60, axis=0), 0.1)
    assert significant(rkpd.robust_kde(cloud))[0] == 100


@pytest.mark.parametrize("fit", [rkpd.robust_kde, rkpd.dtm])
def test_evenly_spaced_groups_are_no_rounding(fit):
    rng = np.random.default_rng(29)
    assert significant(fit(np.c_[10 * rng.integers(0, 8, 2400), rng.normal(size=2400)])) == [8, 0]


def test_uneven_counts_at_single_levels_are_no_modes():
    rng = np.random.default_rng(30)
    kilograms = (rng.normal(170, 25, 20_000).round() / 2.2046).round()
    ages = rng.normal(70, 12, 3000)
    ages[:900] = 5 * (ages[:900] / 5).round()
    for values in kilograms, ages.round():
        assert significant(rkpd.robust_kde(values)) == [1]


def test_copies_of_finely_rounded_rows_show_no_gaps():
    rng = np.random.default_rng(31)
    ring = circle(rng, 300, 100, (0, 0), 0.05).round()
    assert rkpd.kde(ring.repeat(rng.geometric(0.1, 300), axis=0)).bandwidth > rkpd.kde(ring).bandwidth / 2


def test_many_clumps_that_make_no_shape_are_each_a_component():
    centres = 10 * np.mgrid[:12, :12].reshape(2, -1).T
    cloud = np.random.default_rng(24).normal(centres.repeat(40, axis=0), 1)
    assert significant(rkpd.robust_kde(cloud))[0] == 144
    assert significant(rkpd.dtm(cloud))[0] == 144


@pytest.mark.parametrize("copies", [1, 3])
def test_rows_that_rounding_made_one_still_tell_two_modes_apart(copies):
    rng = np.random.default_rng(25)
    ages = np.r_[rng.normal(40, 1, 2000), rng.normal(45, 1, 2000), rng.uniform(20, 70, 400)].round()
    density = rkpd.robust_kde(ages.repeat(copies))
    assert density.bandwidth == 1
    assert significant(density) == [2]
