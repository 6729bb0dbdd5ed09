"""Densities at points and on grids, against direct sums."""

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import rkpd
from reference import density as reference

KERNELS = ["gaussian", "matern12", "matern32", "matern52"]
pytestmark = pytest.mark.filterwarnings("ignore:.*every point is alone")


def uneven_cloud(rng, size, dim):
    """A dense clump with repeated rows, in a sparse halo, and a far outlier: both regimes in one sum."""
    points = rng.normal(size=(size, dim))
    points[: size // 2] *= 0.02
    points[: size // 10] = points[0]
    points[-1] = 1e9
    return points


def check_against_direct_sums(points, weights, query, grid, *, tol=1e-6, **kernel):
    fit = rkpd.kde(points, sample_weight=weights, tol=tol, **kernel)
    expected = reference.density(query, points, weights / weights.sum(), **kernel)
    allowed = tol * expected.max()
    assert np.abs(fit(query) - expected).max() <= allowed
    if grid is not None:
        expected = reference.density(reference.nodes(grid), points, weights / weights.sum(), **kernel)
        assert np.abs(fit.on_grid(grid).ravel() - expected).max() <= allowed


@given(
    seed=st.integers(0, 2**32),
    size=st.integers(1, 600),
    dim=st.integers(1, 4),
    bandwidth=st.floats(0.01, 5),
    step=st.floats(0.02, 9),
    kernel=st.sampled_from(KERNELS[:1] * 3 + KERNELS),
    tol=st.sampled_from([1e-6, 1e-6, 1e-3, 1e-10]),
)
@example(seed=0, size=27, dim=1, bandwidth=1.0, step=3.0, kernel="matern32", tol=1e-6)
def test_sums_are_within_tol_of_the_peak(seed, size, dim, bandwidth, step, kernel, tol):
    rng = np.random.default_rng(seed)
    points = uneven_cloud(rng, size, dim)
    shape = rng.integers(1, 1 + 1000 ** (1 / dim), dim)
    grid = rkpd.Grid(
        -rng.random(dim) * shape * step * bandwidth, rng.uniform(0.5, 1, dim) * step * bandwidth, shape
    )
    query = np.r_[points, rng.normal(size=(20, dim))]
    check_against_direct_sums(
        points, rng.random(size), query, grid, bandwidth=bandwidth, kernel=kernel, tol=tol
    )


@pytest.mark.parametrize(
    ("dim", "kernel"), [(1, "matern12"), (2, "matern32"), (2, "gaussian"), (3, "gaussian")]
)
def test_crowded_clouds(dim, kernel):
    rng = np.random.default_rng(dim)
    points = uneven_cloud(rng, 40_000, dim)
    fit = rkpd.kde(points, bandwidth=0.2, kernel=kernel)
    expected = reference.density(points[::400], points, fit.weights, 0.2, kernel)
    assert np.abs(fit(points)[::400] - expected).max() <= 1e-6 * expected.max()


@pytest.mark.parametrize("tol", [1e-4, 1e-6, 1e-9])
@pytest.mark.parametrize("kernel", KERNELS[1:])
@pytest.mark.parametrize("shape", ["even", "shell", "nested"])
def test_matern_layers_hold_the_tolerance(shape, kernel, tol):
    """Errors add up most in an even cloud and at the centre of a shell. Nested clumps use every layer."""
    rng = np.random.default_rng(0)
    normal = rng.normal(size=(2500, 3))
    points = {
        "even": rng.uniform(-6, 6, normal.shape),
        "shell": 6 * normal / np.linalg.norm(normal, axis=1, keepdims=True),
        "nested": normal * 10 ** rng.uniform(-6, 0.5, (len(normal), 1)),
    }[shape]
    points[0] = 0
    fit = rkpd.kde(points, bandwidth=1, kernel=kernel, tol=tol)
    values, grid = fit(points), rkpd.Grid(-1.2, 0.2, (12, 12, 12))
    for actual, places in (values, points), (fit.on_grid(grid).ravel(), reference.nodes(grid)):
        expected = reference.density(places[::157], points, fit.weights, 1, kernel)
        assert np.abs(actual[::157] - expected).max() <= tol * values.max()


@pytest.mark.parametrize("dim", [5, 10, 100])
def test_many_dimensions(dim):
    rng = np.random.default_rng(dim)
    points = uneven_cloud(rng, 700, dim)
    check_against_direct_sums(points, rng.random(700), points, None, bandwidth=dim**0.5 / 2)


def test_a_grid_that_leaves_out_points_still_counts_them():
    points = np.random.default_rng(0).normal(size=(3000, 2))
    grid = rkpd.Grid((0.5, -0.2), (0.01, 0.03), (40, 17))
    check_against_direct_sums(points, np.ones(3000), points, grid, bandwidth=0.3)


@pytest.mark.parametrize("shape", [(10_001,), (2, 8200), (8200, 2), (2, 4100, 2)])
def test_long_fine_grids(shape):
    points = np.repeat(np.random.default_rng(0).normal(size=(30, len(shape))), 100, axis=0)
    grid = rkpd.Grid(-1, 2 / np.array(shape), shape)
    fit = rkpd.kde(points, bandwidth=1)
    expected = reference.density(reference.nodes(grid), points[::100], np.full(30, 1 / 30), 1)
    assert np.abs(fit.on_grid(grid).ravel() - expected).max() <= 1e-6 * fit(points).max()


def test_a_step_below_the_spacing_of_doubles():
    nanoseconds = 1.7e18 + 1e5 * np.random.default_rng(0).normal(size=5000)
    fit = rkpd.kde(nanoseconds, bandwidth=5e4)
    grid = rkpd.Grid(1.7e18, 10, 12)
    assert fit.on_grid(grid) == pytest.approx(fit(grid.axes[0]), rel=1e-3)


@pytest.mark.parametrize("scale", [1e-3, 1, 255])
def test_log_density_holds_where_the_values_overflow_or_underflow(scale):
    points = scale * np.random.default_rng(0).random((50, 784))
    fit = rkpd.kde(points, bandwidth=10 * scale)
    sums = reference.gram(points, points, fit.bandwidth).mean(axis=1)
    log_height = -784 * np.log(reference.volume(fit.bandwidth, 1))
    assert fit.log_density(points) == pytest.approx(np.log(sums) + log_height, abs=1e-6)
    assert fit.log_density(points[:1] + 1e6) == pytest.approx(log_height - 708.4, abs=0.01)


@pytest.mark.parametrize("kernel", KERNELS)
def test_densities_integrate_to_one(kernel):
    fit = rkpd.robust_kde(np.random.default_rng(0).normal(size=(200, 2)), bandwidth=0.5, kernel=kernel)
    assert fit.on_grid(rkpd.Grid(-12, 0.05, (480, 480))).sum() * 0.05**2 == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize("loss", [None, rkpd.Cauchy(0.5)])
def test_kernel_distance(loss):
    rng = np.random.default_rng(0)
    points, grid = rng.normal(size=(300, 2)), rkpd.Grid(-5, 0.2, (50, 50))
    distance = rkpd.kernel_distance(points, bandwidth=0.4, loss=loss)
    matrix = reference.gram(points, points, 0.4)
    weights = reference.robust_weights(matrix, loss or rkpd.Squared())
    nodes = reference.nodes(grid)
    expected = np.sqrt(1 - 2 * reference.gram(nodes, points, 0.4) @ weights + weights @ matrix @ weights)
    assert distance(nodes) == pytest.approx(expected, abs=1e-6)
    assert distance.on_grid(grid).ravel() == pytest.approx(expected, abs=1e-6)
    assert (
        rkpd.bottleneck(
            distance.diagram(grid), rkpd.cubical_diagram(expected.reshape(50, 50), superlevel=False)
        )
        < 1e-6
    )
