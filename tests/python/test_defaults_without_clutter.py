"""Clean clouds that look, in one way or another, as if they had clutter or gaps."""

import numpy as np
import pytest

import rkpd
from hard_scenes import random_mixture


def significant(points):
    density = rkpd.robust_kde(points)
    bars = density.diagram().significant(density.confidence_band(seed=0))
    return [len(bars[dim]) for dim in bars.dims]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("widths", [[1], [1, 1], [1, 0.1]], ids=str)
def test_overlapping_blobs_keep_their_smallest(seed, widths):
    points = np.random.default_rng(seed).normal(0, widths, (7000, len(widths)))
    points[:, 0] += np.repeat([0, 4, 8], [3000, 3000, 1000])
    rejected = rkpd.robust_kde(points).rejected
    assert rejected.mean() < 0.03
    assert rejected[6000:].mean() < 0.1


@pytest.mark.parametrize("seed", [9, 863, 1390, 1401, 1625, 1997])
def test_the_pass_between_two_blobs_is_no_reason_to_reject_a_third(seed):
    assert rkpd.robust_kde(random_mixture(seed)).rejected_share < 0.05


@pytest.mark.parametrize("seed", range(2))
def test_rows_of_zeros_and_ones_have_no_halo(seed):
    assert rkpd.robust_kde(1.0 * (np.random.default_rng(seed).random((1000, 10)) < 0.2)).rejected_share < 0.01


def test_a_much_repeated_value_does_not_turn_the_rest_into_clutter():
    rng = np.random.default_rng(0)
    censored = np.r_[np.maximum(rng.normal(0, 1, 20_000), 0), rng.normal(5, 0.5, 1000)]
    assert significant(censored) == [2]
    for points in censored, np.r_[rng.normal(0, 1, (2000, 2)), np.zeros((500, 2))]:
        assert rkpd.robust_kde(points).rejected_share < 0.01


@pytest.mark.parametrize("size", [3000, 30_000])
def test_a_rounded_column_makes_no_stripes(size):
    ring = rkpd.datasets.circle(size, radius=10, spread=0.1, seed=0)
    assert significant(np.c_[ring[:, 0].round(), ring[:, 1]]) == [1, 1]
    assert significant((0.3 * ring + [5e5, 5e6]).astype(np.float32))[1] == 1


def test_a_stack_of_planes_keeps_its_void():
    points = np.random.default_rng(0).normal(size=(20_000, 3))
    points *= 10 / np.linalg.norm(points, axis=1, keepdims=True)
    points[:, 2] = 2 * (points[:, 2] / 2).round()
    assert significant(points) == [1, 0, 1]


@pytest.mark.parametrize(("period", "size"), [(12, 2000), (24, 2000), (50, 20_000)])
def test_positions_that_differ_in_their_last_bits_are_one(period, size):
    angle = np.arange(size) * 2 * np.pi / period
    orbit = np.c_[np.sin(angle), np.cos(angle)]
    assert rkpd.kde(orbit).bandwidth == pytest.approx(rkpd.kde(orbit.round(9)).bandwidth, rel=1e-6)
    assert significant(orbit) == [1, 1]
