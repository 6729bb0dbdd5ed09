"""Rows that stand for missing values get no weight, and change nothing else."""

import numpy as np
import pytest

import rkpd

CLOUD = rkpd.datasets.two_rings(1000, seed=0)
SOME_Y = np.linspace(-4, 4, 600)
PLACEHOLDERS = {
    "two rows": [[-9999, -9999]] * 2,
    "most rows": [[-9999, -9999]] * 5000,
    "near": [[-99, -99]] * 100,
    "one column": np.c_[np.full(600, -9999), SOME_Y],
    "either column": np.r_[np.c_[np.full(600, -9999), SOME_Y], np.c_[SOME_Y, np.full(600, -9999)]],
    "several codes": [[-9999, -9999], [-8888, -8888], [9999, 9999], [3.4e38, 0]] * 50,
}


@pytest.mark.parametrize("name", PLACEHOLDERS)
@pytest.mark.parametrize("bandwidth", [None, 0.15])
def test_placeholders_are_rejected_and_move_nothing(name, bandwidth):
    cloud = np.r_[CLOUD, PLACEHOLDERS[name]]
    expected, actual = (rkpd.robust_kde(points, bandwidth=bandwidth) for points in (CLOUD, cloud))
    assert actual.rejected[len(CLOUD) :].all()
    assert actual.bandwidth == expected.bandwidth == rkpd.kde(cloud, bandwidth=bandwidth).bandwidth
    assert actual.weights[: len(CLOUD)] == pytest.approx(expected.weights, abs=1e-3 / len(CLOUD))


@pytest.mark.parametrize("name", ["most rows", "either column"])
def test_placeholders_are_no_significant_component(name):
    density = rkpd.robust_kde(np.r_[CLOUD, PLACEHOLDERS[name]])
    bars = density.diagram().significant(density.confidence_band(resamples=19, seed=0))
    assert (len(bars[0]), len(bars[1])) == (2, 2)


def test_one_heavy_row_acts_as_repeated_rows():
    weights = np.r_[np.ones(len(CLOUD)), 100]
    assert rkpd.robust_kde(np.r_[CLOUD, [[-9999, -9999]]], sample_weight=weights).rejected[-1]


def test_other_losses_see_every_row():
    cloud = np.r_[CLOUD, PLACEHOLDERS["near"]]
    assert rkpd.kde(cloud).weights.min() > 0
    assert rkpd.robust_kde(cloud, loss=rkpd.Huber()).weights.min() > 0


def test_a_far_cluster_and_a_column_of_categories_are_kept():
    ring = rkpd.datasets.circle(600, spread=0.05, seed=0)
    assert not rkpd.robust_kde(np.r_[ring, np.round(ring[:300] - 9999, 1)]).rejected.any()
    layers = np.c_[np.tile(ring, (3, 1)), np.repeat([0, 1, 500], len(ring))]
    assert not rkpd.robust_kde(layers).rejected.any()


def test_repeated_far_values_that_are_no_codes_are_kept():
    rng = np.random.default_rng(0)
    wall = np.c_[np.full(300, 30), rng.uniform(-1, 1, 300)]
    for rest, far in (
        (rng.normal(0, 4, (1000, 2)).round(), rng.normal(100, 0.35, (1000, 2)).round()),
        (rng.poisson(10, 500), rng.integers(998, 1001, 500)),
        (rng.poisson(8, 700), np.full(300, 255)),
        (rng.normal(100, 1.5, 300), np.zeros(700)),
        (rkpd.datasets.circle(500, spread=0.05, seed=0), wall),
    ):
        assert not rkpd.robust_kde(np.r_[rest, far]).rejected[len(rest) :].any()
