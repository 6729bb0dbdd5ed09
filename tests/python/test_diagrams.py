"""The whole job: from points, through the automatic grid, to a diagram."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rkpd
from scenes import SHAPES


def two_rings(size=1000):
    return SHAPES["two_rings"].draw(3, size, 0.4)[0]


def lengths(pairs):
    return np.r_[np.diff(pairs).ravel(), np.zeros(4)]


@pytest.mark.parametrize(
    ("dim", "size", "kernel"),
    [
        (1, 40, "gaussian"),
        (1, 40, "matern12"),
        (2, 12, "gaussian"),
        (2, 300, "gaussian"),
        (2, 300, "matern12"),
        (2, 60, "matern32"),
        (3, 30, "gaussian"),
        (3, 100, "matern52"),
    ],
)
def test_the_automatic_grid_is_close_to_a_much_finer_one(dim, size, kernel):
    points = np.random.default_rng(size).uniform(0, {1: 60, 2: 12, 3: 7}[dim], (size, dim))
    fit = rkpd.kde(points, bandwidth=1, kernel=kernel)
    step = {1: 0.001, 2: 0.02, 3: 0.09}[dim]
    fine = fit.diagram(rkpd.Grid(-2, step, [int((points.max() + 4) / step)] * dim))
    assert rkpd.bottleneck(fit.diagram(), fine) < (0.02 if dim < 3 else 0.05) * fine[0].max()


def test_four_dimensions():
    angle = np.linspace(0, 2 * np.pi, 30, endpoint=False)
    diagram = rkpd.kde(
        np.c_[np.cos(angle), np.sin(angle), np.zeros((30, 2))], bandwidth=0.4, tol=1e-3
    ).diagram()
    assert diagram.dims[:4] == (0, 1, 2, 3)
    assert lengths(diagram[1])[0] > 0.5 * diagram[0].max() > 10 * lengths(diagram[1])[1]


@given(st.integers(0, 2**32), st.integers(1, 3))
def test_the_stability_theorem(seed, dim):
    rng = np.random.default_rng(seed)
    points, grid = rng.normal(size=(60, dim)), rkpd.Grid(-6, 0.3, (40,) * dim)
    first, second = (rkpd.kde(x, bandwidth=0.5) for x in (points, points + rng.normal(0, 0.1, points.shape)))
    gap = np.abs(first.on_grid(grid) - second.on_grid(grid)).max()
    assert rkpd.bottleneck(first.diagram(grid), second.diagram(grid)) <= gap * (1 + 1e-4)


def test_a_clean_ring_keeps_its_loop():
    loops = lengths(rkpd.diagram(SHAPES["ring"].draw(0, 1000, 0)[0])[1])
    assert loops[0] > 10 * loops[1]


def test_the_torus_at_the_papers_bandwidth(data_dir):
    points = np.loadtxt(data_dir / "clouds" / "tore3D_1307.csv", delimiter=",", skiprows=1)
    diagram = rkpd.diagram(points, bandwidth=rkpd.knn_bandwidth(points, 5))
    loops, voids = lengths(diagram[1]), lengths(diagram[2])
    assert loops[1] > 2 * loops[2]
    assert voids[0] > 3 * voids[1]


@pytest.mark.parametrize("outlier", [1e3, 1e9, -9999, -3.4e38, 1e250])
@pytest.mark.parametrize("fit", [rkpd.robust_kde, rkpd.kde])
def test_far_outliers_leave_the_loops(fit, outlier):
    points = two_rings()
    expected = fit(points, bandwidth=0.25).diagram()
    actual = fit(np.r_[points, [[outlier, outlier], [-outlier, 0]]], bandwidth=0.25).diagram()
    assert rkpd.bottleneck(actual, expected) < 0.025 * expected[0].max()


@pytest.mark.parametrize(("scale", "shift"), [(1e-9, 0), (1, 1e7), (1e-150, 0), (1e150, 0)])
def test_units_only_scale_the_diagram(scale, shift):
    points = two_rings()
    expected, actual = rkpd.robust_kde(points), rkpd.robust_kde(points * scale + shift)
    assert actual.weights == pytest.approx(expected.weights, abs=1e-4 / len(points))
    loops = expected.diagram()[1]
    assert rkpd.bottleneck(actual.diagram()[1] * scale**2, loops) < 1e-4 * loops.max()


def test_values_beyond_doubles_are_refused():
    fit = rkpd.robust_kde(SHAPES["sphere"].draw(0, 300, 0.2)[0] * 1e-150)
    assert fit.weights.sum() == pytest.approx(1)
    with pytest.raises(ValueError, match="rescale the points"):
        fit.diagram()


@pytest.mark.parametrize("bandwidth", [1e-4, 1e-30])
def test_lone_points_give_one_bump_each(bandwidth):
    points = np.random.default_rng(0).normal(size=(200, 2))
    with pytest.warns(RuntimeWarning, match="every point is alone"):
        diagram = rkpd.diagram(points, bandwidth=bandwidth)
    assert diagram[0] == pytest.approx(np.tile([0, 1 / (200 * 2 * np.pi * bandwidth**2)], (200, 1)), rel=0.02)
    assert len(diagram[1]) == 0


def test_identical_points_give_one_component():
    diagram = rkpd.diagram(np.full((100_000, 2), 7.0), bandwidth=1)
    assert diagram[0] == pytest.approx(np.array([[0, 1 / (2 * np.pi)]]), rel=1e-5)
    assert len(diagram[1]) == 0


@pytest.mark.parametrize("name", ["two_rings", "sphere"])
def test_threads_do_not_change_the_result(name):
    points = SHAPES[name].draw(0, 60_000, 0.4)[0]
    first, second = (rkpd.robust_kde(points, threads=threads) for threads in (1, 3))
    assert np.array_equal(first.weights, second.weights)
    assert first.diagram(threads=1) == second.diagram(threads=3)
