"""sigma(k) and the values of the distance to measure."""

import json
import pickle

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from reference import neighbours as reference
from rkpd import Grid, dtm, knn_bandwidth

AUTHORS = ["influence_annulus", "mixture_1d", "sphere_3d", "two_circles_p02"]
KINDS = {
    "normal": lambda rng, shape: rng.normal(size=shape),
    "rounded": lambda rng, shape: np.round(2 * rng.normal(size=shape)),
    "heavy tails": lambda rng, shape: rng.standard_cauchy(shape) ** 3,
    "geometric": lambda rng, shape: 2.0 ** rng.integers(-900, 900, shape),
    "clump": lambda rng, shape: rng.normal(size=shape) * rng.choice([1e-20, 1e-9, 1], (shape[0], 1)),
    "outliers": lambda rng, shape: rng.normal(size=shape) + rng.choice([0] * 30 + [1e9, -1e300], shape),
    "shifted": lambda rng, shape: rng.normal(size=shape) + 1e7,
    "tiny": lambda rng, shape: 1e-155 * rng.normal(size=shape),
    "huge": lambda rng, shape: 1e155 * rng.normal(size=shape),
}
# The last digit of the mass can be this much of the share of a light, distant point on the rim.
DTM_RTOL = 1e-9
seeds = st.integers(0, 2**32)
sizes = st.sampled_from([2, 3, 17, 120, 400])


@pytest.mark.parametrize("kind", KINDS)
@given(seeds, sizes, st.sampled_from([1, 2, 3, 7]), st.floats(0, 1))
def test_bandwidth_is_the_median_of_all_pairs(kind, seed, n, dim, share):
    points = KINDS[kind](np.random.default_rng(seed), (n, dim))
    k = 1 + int(share**2 * (n - 2))
    expected = reference.knn_bandwidth(points, k)
    if expected == 0:
        with pytest.raises(ValueError, match="repeated"):
            knn_bandwidth(points, k)
    else:
        assert_allclose(knn_bandwidth(points, k), expected, rtol=1e-13)


@pytest.mark.parametrize("n", [40_000, 40_001])
def test_bandwidth_of_a_large_cloud(n):
    gaps = np.diff(np.sort(np.random.default_rng(n).normal(size=n)), prepend=-np.inf, append=np.inf)
    expected = np.median(np.minimum(gaps[1:], gaps[:-1]))
    assert_allclose(knn_bandwidth(np.random.default_rng(n).normal(size=n), 1), expected, rtol=1e-13)


@pytest.mark.parametrize(
    ("points", "k", "message"),
    [
        (np.arange(5), 0, "k is 0; with 5 points it must be from 1 to 4"),
        (np.arange(5), 5, "k is 5"),
        (np.arange(5), -1, "k is -1"),
        ([[1, 2]], 1, "1 row"),
        (np.empty((0, 2)), 1, "empty"),
        ([0, 1, np.nan], 1, "row 2"),
        (np.ones((100_000, 2)), 5, "repeated"),
        (np.ones((100_000, 2)), 5000, "repeated"),
        (np.outer([-1e307, 1e307], np.ones(400)), 1, "overflows"),
    ],
)
def test_bandwidth_errors(points, k, message):
    with pytest.raises(ValueError, match=message):
        knn_bandwidth(points, k)


def draw_weights(rng, n, weighting):
    if weighting == "counts":
        return np.bincount(rng.integers(n, size=n), minlength=n)
    return None if weighting == "equal" else 1e150 * rng.lognormal(0, 3, n)


@pytest.mark.parametrize("kind", KINDS)
@given(
    seeds,
    sizes,
    st.sampled_from([1, 2, 3, 7]),
    st.floats(0.01, 1),
    st.sampled_from(["equal", "counts", "any"]),
)
@example(seed=23, n=120, dim=2, root=0.0625, weighting="equal")
@example(seed=898568, n=120, dim=3, root=1.0, weighting="any")
def test_dtm_matches_the_formula(kind, seed, n, dim, root, weighting):
    rng = np.random.default_rng(seed)
    points, weights = KINDS[kind](rng, (n, dim)), draw_weights(rng, n, weighting)
    query = np.r_[KINDS[kind](rng, (100, dim)), points[:20]]
    values = dtm(points, mass=root**2, sample_weight=weights)(query)
    assert_allclose(values, reference.dtm(query, points, root**2, weights), rtol=DTM_RTOL)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("weighting", ["equal", "any"])
def test_large_balls_match_the_formula(kind, weighting):
    """Whole nodes count by their moments here, for lone queries and for those that share a shell."""
    rng = np.random.default_rng(0)
    for dim, mass in ((1, 0.9), (2, 0.3), (3, 0.1), (7, 1)):
        points, weights = KINDS[kind](rng, (6000, dim)), draw_weights(rng, 6000, weighting)
        function, query = dtm(points, mass=mass, sample_weight=weights), points[:600]
        expected = reference.dtm(query[:12], points, mass, weights)
        assert_allclose(function(query)[:12], expected, rtol=DTM_RTOL)
        assert_allclose(function(query[:4]), expected[:4], rtol=DTM_RTOL)


@pytest.mark.parametrize("huge", [1e130, 1e300])
def test_tiny_gaps_between_points_with_huge_coordinates(huge):
    points = np.array([[huge, 0], [huge, 6e-154], [2 * huge, 3e-213], [2 * huge, 9e-154]])
    assert_allclose(knn_bandwidth(points, 1), 7.5e-154, rtol=1e-14)
    assert_allclose(dtm(points[1:], mass=1 / 3)(points[:1]), [6e-154], rtol=1e-14)


def test_a_tiny_mass_of_tiny_weights():
    function = dtm([0, 1e-100, 1], mass=2e-200, sample_weight=[1e-200, 1e-200, 1])
    assert_allclose(function([0]), [1e-100 / np.sqrt(2)], rtol=1e-14)


def test_a_distance_past_the_largest_float_is_an_error():
    with pytest.raises(ValueError, match="overflows"):
        dtm(np.full((1, 400), -1e307))(np.full((1, 400), 1e307))


@given(
    seeds,
    st.sampled_from([(300,), (37, 21), (1, 50), (9, 10, 11), (5, 4, 1, 6)]),
    st.floats(0.01, 1),
    st.booleans(),
)
def test_dtm_on_a_grid_matches_the_formula(seed, shape, root, weighted):
    rng = np.random.default_rng(seed)
    points, weights = rng.normal(size=(300, len(shape))), rng.random(300) if weighted else None
    grid = Grid(rng.normal(-1, 1, len(shape)), rng.uniform(0.01, 0.3, len(shape)), shape)
    values = dtm(points, mass=root**2, sample_weight=weights).on_grid(grid)
    assert_allclose(
        values.ravel(), reference.dtm(reference.nodes(grid), points, root**2, weights), rtol=1e-11
    )


@pytest.mark.parametrize("n", [49, 93, 107])
def test_one_neighbour_gives_the_distance_function(n):
    points = np.r_[np.random.default_rng(n).normal(size=(n - 1, 2)), [[1e9, 1e9]]]
    query = np.r_[points, points + 0.1]
    for mass in (1 / n, 1e-320):
        assert_allclose(
            dtm(points, mass=mass)(query), reference.distances(query, points).min(axis=1), rtol=1e-14
        )


def test_whole_weights_are_repeats():
    rng = np.random.default_rng(0)
    points, counts, query = rng.normal(size=(200, 2)), rng.integers(4, size=200), rng.normal(size=(50, 2))
    repeated = dtm(np.repeat(points, counts, axis=0), mass=0.03)
    assert_allclose(dtm(points, mass=0.03, sample_weight=counts)(query), repeated(query), rtol=1e-13)


@pytest.mark.parametrize("mass", [0.001, 0.1])
def test_threads_do_not_change_the_values(mass):
    function, grid = (
        dtm(np.random.default_rng(1).normal(size=(5000, 2)), mass=mass),
        Grid([-3, -3], 0.05, 120),
    )
    assert_array_equal(function.on_grid(grid, threads=1), function.on_grid(grid, threads=3))


@pytest.mark.parametrize("name", AUTHORS)
def test_the_authors_results(data_dir, name):
    folder = data_dir / "authors" / name
    settings = json.loads((folder / "params.json").read_text())
    points = np.loadtxt(folder / "points.csv", delimiter=",", skiprows=1)
    grid = Grid(settings["grid_lower"], settings["grid_step"], settings["grid_shape"])
    assert_allclose(knn_bandwidth(points, settings["k"]), settings["bandwidth"], rtol=1e-12)
    for file, mass in (("grid_dtm.csv", settings["m0"]), ("grid_distFct.csv", 1 / len(points))):
        values = dtm(points, mass=mass).on_grid(grid)
        assert_allclose(values.ravel(order="F"), np.loadtxt(folder / file, skiprows=1), rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize("weights", [None, np.arange(50.0)])
def test_a_fit_pickles_and_keeps_its_own_copy(weights):
    points = np.random.default_rng(2).normal(size=(50, 2))
    function, query = dtm(points, mass=0.25, sample_weight=weights), points + 0.5
    expected = function(query)
    points[:] = 0
    assert_allclose(pickle.loads(pickle.dumps(function))(query), expected, rtol=1e-14)
    assert_allclose(function.weights, 1 / 50 if weights is None else weights / weights.sum())
    assert repr(function) == "<Dtm of 50 points in 2-D: mass 0.25>"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"mass": 0}, "mass is 0"),
        ({"mass": 5}, "mass is 5"),
        ({"mass": np.nan}, "mass is nan"),
        ({"sample_weight": [1, -1, 1]}, "row 1"),
        ({"sample_weight": [0, 0, 0]}, "zero in every row"),
        ({"sample_weight": [1, 1]}, "shape"),
    ],
)
def test_dtm_errors(options, message):
    with pytest.raises(ValueError, match=message):
        dtm([0, 1, 2], **options)
