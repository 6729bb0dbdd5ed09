"""The default loss and bandwidth on clouds whose shape is known."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import special_ortho_group

import hard_scenes
import recovery
import rkpd
from scenes import SHAPES, circle

SCENES = {**SHAPES, **hard_scenes.OTHER_SHAPES, **hard_scenes.OTHER_CLUTTER}


def cluttered_rings(n=1000):
    return SHAPES["two_rings"].draw(100, n, 0.4)[0]


def has_both_loops(density):
    return recovery.stands_out(density.diagram()[1], 2)


def disc(rng, n, centre, radius):
    return centre + np.sqrt(rng.random((n, 1))) * circle(rng, n, radius, (0, 0), 0)


@pytest.mark.parametrize("name", SCENES)
@pytest.mark.parametrize(("n", "clutter"), [(2500, 0), (2500, 0.8), (8000, 2)])
def test_true_features_stand_out(name, n, clutter):
    shape = SCENES[name]
    dim, count = (2, 1) if name == "torus" else (shape.dim, shape.count)
    assert recovery.stands_out(rkpd.diagram(shape.draw(100, n, clutter)[0])[dim], count)


@pytest.mark.parametrize("name", [*SHAPES, "button", "mixture_1d"])
def test_clean_clouds_lose_only_lone_points(name):
    cloud = SCENES[name].draw(100, 600, 0)[0]
    density = rkpd.robust_kde(cloud, bandwidth=rkpd.knn_bandwidth(cloud, 5))
    nearest = np.sort(cdist(cloud, cloud))[:, 1]
    assert np.all(nearest[density.rejected] > 3 * density.bandwidth)


@pytest.mark.parametrize("name", ["ring", "annulus", "sphere", "mixture_1d", *hard_scenes.OTHER_CLUTTER])
def test_clutter_costs_far_less_than_with_the_kde(name):
    shape = SCENES[name]
    kde, _, ours = recovery.errors(*shape.draw(100, 1500, 0.8), 20, shape.dim)
    assert ours < 0.6 * kde


@pytest.mark.parametrize(("name", "clutter"), [("plate", 2), ("ring", 8)])
def test_heavy_clutter_is_rejected_in_large_clouds(name, clutter):
    cloud = SHAPES[name].draw(100, 20_000, clutter)[0]
    assert rkpd.robust_kde(cloud, tol=1e-3).rejected[np.abs(cloud).max(axis=1) > 3.5].mean() > 0.99


def test_clutter_that_far_outnumbers_a_blob_is_rejected():
    for seed in range(8):
        rng = np.random.default_rng(seed)
        cloud = np.r_[rng.normal(0, 0.4, (300, 2)), rng.uniform(-12, 12, (3000, 2))]
        assert rkpd.robust_kde(cloud).rejected[300:].mean() > 0.9


@pytest.mark.parametrize("law", ["random", "normal"])
@pytest.mark.parametrize("dim", [1, 2, 3, 5, 20])
def test_featureless_clouds_keep_their_bulk(law, dim):
    for seed in range(3):
        cloud = getattr(np.random.default_rng(seed), law)(size=(2000, dim))
        assert rkpd.robust_kde(cloud).rejected_share < 0.02


@pytest.mark.parametrize("clutter", [0, 100, 1000])
def test_a_sparse_cluster_is_kept(clutter):
    rng = np.random.default_rng(0)
    dense = [disc(rng, 1500, centre, 1.3) for centre in [(-2, 2), (2, -2), (-2, -2)]]
    cloud = np.vstack([disc(rng, 300, (2, 2), 1.3), *dense, rng.uniform(-4, 4, (clutter, 2))])
    assert rkpd.robust_kde(cloud).rejected[:300].mean() < 0.05


@pytest.mark.parametrize("dim", [6, 10, 100])
def test_many_dimensions_lose_a_halo_but_keep_a_wide_cluster(dim):
    rng = np.random.default_rng(0)
    blob = rng.normal(size=(1500, dim))
    rejected = rkpd.robust_kde(np.r_[blob, rng.uniform(-5, 5, (300, dim))]).rejected
    assert rejected[:1500].mean() < 0.02
    assert rejected[1500:].mean() > 0.8
    assert rkpd.robust_kde(np.r_[blob, rng.normal(10, 1.3, (300, dim))]).rejected[1500:].mean() < 0.1


def test_clutter_that_lies_only_between_clusters_is_rejected():
    rng = np.random.default_rng(0)
    corners = np.repeat([(0, 0), (0, 4), (4, 0), (4, 4)], 250, axis=0)
    rejected = rkpd.robust_kde(np.r_[rng.normal(corners, 0.2), rng.uniform(0, 4, (300, 2))]).rejected
    assert rejected[1000:].mean() > 0.7


def test_the_bandwidth_follows_the_size_of_the_holes():
    rng = np.random.default_rng(0)
    centres = 4.0 * np.indices((10, 10)).reshape(2, -1).T
    cloud = circle(rng, 10_000, 1, (0, 0), 0.05) + centres.repeat(100, axis=0)
    assert recovery.stands_out(rkpd.diagram(cloud)[1], 100)


def test_the_default_is_a_fixed_point_of_its_hampel_loss():
    cloud = cluttered_rings()
    density = rkpd.robust_kde(cloud, tol=1e-10)
    values = np.exp(-cdist(cloud, cloud, "sqeuclidean") / (2 * density.bandwidth**2)) @ density.weights
    z = np.sqrt(1 - 2 * values + density.weights @ values)
    a, b, c = density.loss.knots
    step = np.minimum(1, a / z) * np.clip((c - z) / (c - b), 0, 1)
    assert 0.1 < density.rejected_share < 0.3
    assert step / step.sum() == pytest.approx(density.weights, abs=1e-6 / len(cloud))


@pytest.mark.parametrize("n", [300, 6000])
@pytest.mark.parametrize("step", [None, 0.25])
def test_row_order_and_units_do_not_matter(n, step):
    cloud = cluttered_rings(n) if step is None else step * np.round(cluttered_rings(n) / step)
    order = np.random.default_rng(0).permutation(len(cloud))
    expected = rkpd.robust_kde(cloud)
    for scale, shift in [(1, 0), (2.0**-30, 0), (1, 1e7)] + [(1e-9, 0)] * (step is None):
        actual = rkpd.robust_kde(cloud[order] * scale + shift)
        assert actual.bandwidth / scale == pytest.approx(expected.bandwidth, rel=1e-6)
        assert actual.weights == pytest.approx(expected.weights[order], abs=1e-3 / len(cloud))


@pytest.mark.parametrize("name", ["two_rings", "sphere"])
def test_rotation_hardly_matters(name):
    cloud = SHAPES[name].draw(100, 3000, 0.8)[0]
    expected = rkpd.robust_kde(cloud)
    actual = rkpd.robust_kde(cloud @ special_ortho_group.rvs(cloud.shape[1], random_state=0))
    assert actual.bandwidth == pytest.approx(expected.bandwidth, rel=0.1)
    assert np.abs(actual.weights - expected.weights).sum() < 0.03


@pytest.mark.parametrize("extra", [[[1e9, 1e9]], [[-9999, -9999]] * 100, [[-9999, y] for y in range(30)]])
def test_far_rows_leave_the_defaults_as_they_were(extra):
    cloud = cluttered_rings()
    expected, actual = rkpd.robust_kde(cloud), rkpd.robust_kde(np.r_[cloud, extra])
    assert actual.bandwidth == expected.bandwidth
    assert np.mean(actual.rejected[: len(cloud)] != expected.rejected) < 0.002
    assert has_both_loops(actual)


@pytest.mark.parametrize("distance", [1e9, 1e250])
def test_far_points_on_both_sides_are_rejected(distance):
    density = rkpd.robust_kde(np.r_[SHAPES["two_rings"].draw(0, 1000, 0)[0], [[distance, 0], [-distance, 0]]])
    assert density.rejected[-2:].all()
    assert has_both_loops(density)


def test_repeated_rows_act_as_weights_whose_scale_does_not_matter():
    cloud = cluttered_rings()
    for repeats in (np.full(len(cloud), 6), np.random.default_rng(0).integers(0, 4, len(cloud))):
        repeated = rkpd.robust_kde(cloud.repeat(repeats, axis=0))
        weighted = rkpd.robust_kde(cloud, sample_weight=1e-20 * repeats)
        assert weighted.bandwidth == pytest.approx(repeated.bandwidth)
        assert np.array_equal(weighted.rejected.repeat(repeats), repeated.rejected)
        assert has_both_loops(repeated)
    assert rkpd.kde(cloud.repeat(6, axis=0)).bandwidth == pytest.approx(rkpd.kde(cloud).bandwidth)


def test_rows_repeated_with_jitter_keep_the_loops():
    cloud = cluttered_rings().repeat(12, axis=0)
    assert has_both_loops(rkpd.robust_kde(cloud + np.random.default_rng(0).normal(0, 1e-4, cloud.shape)))


@pytest.mark.parametrize("n", [1000, 50_000])
def test_rounded_coordinates_keep_the_loops(n):
    density = rkpd.robust_kde(np.round(4 * cluttered_rings(n)) / 4)
    assert density.rejected_share > 0.1
    assert has_both_loops(density)


def test_a_constant_column_changes_nothing():
    cloud = cluttered_rings()
    expected, actual = rkpd.robust_kde(cloud), rkpd.robust_kde(np.insert(cloud, 1, 7.3, axis=1))
    assert actual.bandwidth == pytest.approx(expected.bandwidth)
    assert np.mean(actual.rejected != expected.rejected) < 0.01
    assert has_both_loops(actual)


def test_points_on_a_line_act_as_one_dimension():
    line = SCENES["mixture_1d"].draw(100, 1000, 0.8)[0]
    expected, actual = rkpd.robust_kde(line), rkpd.robust_kde(line * [0.6, 0.8])
    assert actual.bandwidth == pytest.approx(expected.bandwidth, rel=0.02)
    assert np.mean(actual.rejected != expected.rejected) < 0.02
    assert recovery.stands_out(actual.diagram()[0], 3)


@pytest.mark.parametrize("n", [1, 100_000])
def test_one_position_needs_a_bandwidth(n):
    with pytest.raises(ValueError, match=r"one distinct position.*pass bandwidth"):
        rkpd.diagram(np.ones((n, 2)))
    assert len(rkpd.diagram(np.ones((n, 2)), bandwidth=1)[0]) == 1


@pytest.mark.parametrize("cloud", [[[0, 0], [3, 4]], [[0, 0], [3, 4], [6, 8]], [0, 0, 0, 5]])
def test_two_or_three_positions_are_all_kept(cloud):
    density = rkpd.robust_kde(cloud)
    assert density.bandwidth == pytest.approx(5)
    assert density.weights == pytest.approx(np.full(len(cloud), 1 / len(cloud)))


@pytest.mark.parametrize("kernel", ["matern12", "matern52"])
def test_other_kernels_reject_the_same_clutter(kernel):
    cloud = cluttered_rings()
    assert np.mean(rkpd.robust_kde(cloud, kernel=kernel).rejected != rkpd.robust_kde(cloud).rejected) < 0.05


@pytest.mark.parametrize(("dim", "spread"), [(1, 2), (2, 2), (3, 1.5), (3, 2)])
def test_skewed_clouds_keep_their_bulk(dim, spread):
    cloud = np.random.default_rng(0).lognormal(0, spread, (5000, dim))
    assert rkpd.robust_kde(cloud).rejected_share < 0.15


@pytest.mark.parametrize("radius", [10, 20, 30])
def test_outliers_all_around_do_not_hide_the_clutter(radius):
    cloud = rkpd.datasets.annulus(seed=0)
    sigma = rkpd.knn_bandwidth(cloud, 5)
    surrounded = np.r_[cloud, circle(np.random.default_rng(0), 100, radius, (0, 0), 0.01)]
    expected, actual = (rkpd.robust_kde(points, bandwidth=sigma).rejected for points in (cloud, surrounded))
    assert np.mean(actual[: len(cloud)] != expected) < 0.05


def test_a_near_ring_of_outliers_seldom_hides_the_clutter_at_the_default_bandwidth():
    hidden = 0
    for seed in range(1000, 1040):
        cloud = rkpd.datasets.annulus(seed=seed)
        alone = rkpd.robust_kde(cloud)
        surrounded = np.r_[cloud, circle(np.random.default_rng(seed), 100, 10.5, (0, 0), 0.03)]
        rejected = rkpd.robust_kde(surrounded, bandwidth=alone.bandwidth).rejected
        hidden += rejected[: len(cloud)].sum() < alone.rejected.sum() / 2
    assert hidden <= 4
