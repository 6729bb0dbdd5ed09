"""The diagram of the distance to measure, and its automatic grid."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from rkpd import Grid, bottleneck, cubical_diagram, datasets, dtm
from scenes import SHAPES

RINGS = datasets.two_rings(1000, seed=0)
# As docs/dtm.md states: the bottleneck error, as a share of the cloud's extent.
ACCURACY = {1: 0.0005, 2: 0.005, 3: 0.015, 4: 0.04}
OUTLIERS = {
    "1e3": [[1e3, 1e3]],
    "1e9": [[1e9, -3e8]],
    "1e300": [[-1e300, 4e299]],
    "both sides": [[1e6, 0], [-1e9, 1e4], [0, -1e5]],
    "missing rows": np.full((200, 2), -9999.0),
    "missing x": np.c_[np.full(100, -9999.0), np.linspace(-4, 4, 100)],
}


def lengths(diagram, dim):
    return np.diff(diagram[dim]).ravel()


def test_a_given_grid_gives_the_diagram_of_its_values():
    function, grid = dtm(RINGS), Grid([-4, -3], [0.2, 0.1], [41, 64])
    diagram, expected = function.diagram(grid), cubical_diagram(function.on_grid(grid), superlevel=False)
    assert not diagram.superlevel
    for dim in (0, 1):
        assert_array_equal(diagram[dim], expected[dim])


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("clutter", [0, 0.8])
def test_the_default_mass_shows_the_true_features(shape, clutter):
    truth = SHAPES[shape]
    bars = np.r_[lengths(dtm(truth.draw(7, 1500, clutter)[0]).diagram(), truth.dim), 0]
    assert bars[truth.count - 1] > 5 * bars[truth.count]


@pytest.mark.parametrize("scale", [1, 1e-150, 1e150])
def test_the_default_mass_keeps_the_loops_of_many_small_rings(scale):
    centres = 10 * np.mgrid[:6, :6].reshape(2, -1).T
    points = np.concatenate([datasets.circle(200, centre=tuple(c), seed=i) for i, c in enumerate(centres)])
    loops = dtm(scale * points).diagram()[1] / scale
    assert np.sum((loops[:, 1] < 1.05) & (loops[:, 1] - loops[:, 0] > 0.1)) == len(centres)


def test_the_default_mass_follows_only_the_shape():
    points = np.concatenate([datasets.circle(150, centre=(5 * i, 0), seed=i) for i in range(20)])
    mass = dtm(points).mass
    assert mass < 0.025
    assert_allclose(dtm(np.repeat(points[::-1], 3, axis=0)).mass, mass)
    assert_allclose(dtm(points, sample_weight=np.full(len(points), 1e300)).mass, mass)
    assert dtm(np.random.default_rng(0).random((2000, 2))).mass == 0.05


@pytest.mark.parametrize(
    ("points", "side"),
    [
        (RINGS[:, :1], 20_000),
        (RINGS, 500),
        (SHAPES["linked_rings"].draw(0, 400, 0.2)[0], 100),
        (np.random.default_rng(0).random((100, 4)), 28),
    ],
    ids=["1-D", "2-D", "3-D", "4-D"],
)
@pytest.mark.parametrize("k", [1, 20])
def test_the_automatic_grid_is_as_accurate_as_stated(points, side, k):
    function, extent = dtm(points, mass=k / len(points)), np.ptp(points, axis=0)
    fine = function.diagram(Grid(points.min(axis=0), extent / (side - 1), side))
    assert bottleneck(function.diagram(), fine) < ACCURACY[points.shape[1]] * extent.max()


@pytest.mark.parametrize("name", OUTLIERS)
@pytest.mark.parametrize("k", [1, 2, 50])
def test_far_outliers_leave_the_loops_alone(name, k):
    points = np.r_[RINGS, OUTLIERS[name]]
    expected, found = dtm(RINGS, mass=k / len(RINGS)).diagram(), dtm(points, mass=k / len(points)).diagram()
    assert bottleneck(found, expected, 1) < 2 * ACCURACY[2] * np.ptp(RINGS)


@pytest.mark.parametrize("dim", [2, 3])
def test_a_far_cluster_merges_half_way(dim):
    cluster = np.random.default_rng(0).normal(size=(300, dim))
    shift = np.array([1e6, -4e5, 2e5])[:dim]
    merge = dtm(np.r_[cluster, cluster + shift]).diagram()[0][1]
    assert merge[0] < 1
    assert_allclose(merge[1], np.linalg.norm(shift) / 2, rtol=0.1)


def test_a_tiny_ring_beside_a_large_one_is_resolved():
    points = np.r_[datasets.circle(500, seed=0), datasets.circle(500, radius=1e-4, centre=(2, 0.3), seed=1)]
    loops = dtm(points).diagram()[1]
    assert_allclose([loops[0, 1], loops[loops[:, 1] < 1e-3][0, 1]], [1, 1e-4], rtol=0.05)


@pytest.mark.parametrize("scale", [2.0**-500, 2.0**500])
def test_the_diagram_follows_the_units(scale):
    assert_allclose(dtm(scale * RINGS).diagram()[1][:2] / scale, dtm(RINGS).diagram()[1][:2], rtol=1e-9)


def test_row_order_and_weightless_rows_do_not_matter():
    expected = dtm(RINGS).diagram()
    assert bottleneck(dtm(RINGS[::-1]).diagram(), expected) < 1e-12
    weightless = dtm(np.r_[RINGS, [[1e9, 0]]], sample_weight=np.r_[np.ones(len(RINGS)), 0])
    assert bottleneck(weightless.diagram(), expected) < 1e-12


@pytest.mark.parametrize(
    ("points", "components"),
    [
        ([[1, 2]], [[0, np.inf]]),
        (np.ones((100_000, 3)), [[0, np.inf]]),
        ([[0, 5], [2, 5]], [[0, np.inf], [0, 1]]),
        ([[0, 0, 0, 0], [1, 1, 1, 1]], [[0, np.inf], [0, 1]]),
    ],
)
def test_degenerate_clouds(points, components):
    assert_allclose(dtm(points).diagram()[0], components, atol=0.02)


@pytest.mark.parametrize("weighted", [False, True])
def test_clumping_a_large_cloud_keeps_the_accuracy(weighted):
    points = datasets.two_rings(12_000, seed=1)
    weights = np.r_[800, 0, np.linspace(0, 2, len(points) - 2)] if weighted else None
    function = dtm(points, sample_weight=weights)
    exact = function.diagram(Grid([-4, -4], 0.04, 201))
    assert bottleneck(function.diagram(), exact) < 0.002 * np.ptp(points)


@pytest.mark.parametrize("corners", [3, 4, 8])
def test_tight_clumps_keep_their_loop(corners):
    angles = 0.3 + 2 * np.pi * np.arange(50 * corners) / corners
    points = np.c_[np.cos(angles), np.sin(angles)] + np.random.default_rng(0).normal(
        0, 1e-5, (len(angles), 2)
    )
    loops = dtm(points).diagram()[1]
    assert_allclose(loops[loops[:, 1] > 0.01], [[np.sin(np.pi / corners), 1]], rtol=0.05)
