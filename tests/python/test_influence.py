import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rkpd
from reference import density as dense
from reference import influence as reference

BANDWIDTH = 0.35
GRID = rkpd.Grid((-4.5, -4.5), (0.15, 0.15), (61, 61))
# On the ring, in its hole, among the clutter and beyond the grid.
CONTAMINANTS = np.array([[1.4, 0.3], [0.1, -0.2], [-2.2, 2.1], [30.0, 0.0]])
SMOOTH_LOSSES = [
    rkpd.Squared(),
    rkpd.Absolute(),
    rkpd.Huber(0.97),
    rkpd.Cauchy(0.3),
    rkpd.Charbonnier(1.3, 0.5),
]
LOSSES = [*SMOOTH_LOSSES, rkpd.Hampel(), rkpd.Hampel(quantiles=(0.5, 0.9, 0.95))]


def cloud(seed=0, n=150, clutter=40):
    rng = np.random.default_rng(seed)
    angle = rng.uniform(0, 2 * np.pi, n)
    ring = np.c_[np.cos(angle), np.sin(angle)] * rng.normal(1.5, 0.1, (n, 1))
    return np.r_[ring, rng.uniform(-3, 3, (clutter, 2))]


def contaminated(points, point, epsilon):
    return np.r_[points, [point]], np.r_[np.full(len(points), (1 - epsilon) / len(points)), epsilon]


def assert_close(actual, expected, share):
    np.testing.assert_allclose(actual, expected, rtol=0, atol=share * np.abs(expected).max() + 1e-12)


@given(
    seed=st.integers(0, 10**6),
    dim=st.sampled_from([1, 2, 3, 6]),
    loss=st.sampled_from(SMOOTH_LOSSES),
    kernel=st.sampled_from(["gaussian", "matern32"]),
)
def test_influence_solves_the_linear_equation(seed, dim, loss, kernel):
    rng = np.random.default_rng(seed)
    points, mass, point = rng.normal(size=(30, dim)), rng.integers(0, 4, 30) + 0.0, rng.normal(size=dim)
    f = rkpd.robust_kde(points, bandwidth=1, loss=loss, kernel=kernel, sample_weight=mass, tol=1e-10)
    change = reference.influence_weights(points, mass, f.weights, f.loss, 1, point, kernel)
    query = np.r_[points, [point]]
    assert_close(f.influence(point, query), dense.density(query, query, change, 1, kernel), 1e-5)


@pytest.mark.parametrize("loss", LOSSES, ids=repr)
def test_influence_matches_finite_differences_with_the_knots_fixed(loss):
    points, epsilon = cloud(), 1e-8
    f = rkpd.robust_kde(points, bandwidth=BANDWIDTH, loss=loss, tol=1e-11)
    for point in CONTAMINANTS:
        both, mass = contaminated(points, point, epsilon)
        matrix = dense.gram(both, both, BANDWIDTH)
        before = reference.refit(matrix, contaminated(points, point, 0)[1], np.r_[f.weights, 0], f.loss)
        change = (reference.refit(matrix, mass, before, f.loss) - before) / epsilon
        expected = dense.density(both, both, change, BANDWIDTH)
        np.testing.assert_allclose(f.influence(point, both), expected, atol=2e-4 * max(1, expected.max()))


FILTERS = {
    "kde": lambda x, w: rkpd.kde(x, bandwidth=BANDWIDTH, sample_weight=w, tol=1e-11),
    "robust": lambda x, w: rkpd.robust_kde(
        x, bandwidth=BANDWIDTH, loss=rkpd.Cauchy(0.2), sample_weight=w, tol=1e-11
    ),
    "distance": lambda x, w: rkpd.kernel_distance(
        x, bandwidth=BANDWIDTH, loss=rkpd.Cauchy(0.2), sample_weight=w, tol=1e-11
    ),
    "dtm": lambda x, w: rkpd.dtm(x, mass=0.055, sample_weight=w),
    "dtm of whole points": lambda x, w: rkpd.dtm(x, mass=10 / 190, sample_weight=w),
    "dtm of all points": lambda x, w: rkpd.dtm(x, mass=1, sample_weight=w),
}


@pytest.mark.parametrize("name", FILTERS)
def test_both_influences_match_finite_differences(name):
    points, epsilon = cloud(), 1e-6
    f = FILTERS[name](points, None)
    speeds = f.persistence_influence(CONTAMINANTS, grid=GRID)
    for point, speed in zip(CONTAMINANTS, speeds, strict=True):
        moved = FILTERS[name](*contaminated(points, point, epsilon))
        assert_close(f.influence(point, points), (moved(points) - f(points)) / epsilon, 2e-3)
        assert speed == pytest.approx(
            rkpd.bottleneck(moved.diagram(GRID), f.diagram(GRID)) / epsilon, rel=5e-3
        )


@pytest.mark.parametrize("name", ["kde", "robust", "distance"])
def test_a_far_point_starts_a_new_component(name):
    points, point, epsilon = cloud(), np.array([12.0, 0.0]), 1e-5
    grid = rkpd.Grid((-4.5, -4.5), (0.15, 0.15), (130, 61))
    f, moved = FILTERS[name](points, None), FILTERS[name](*contaminated(points, point, epsilon))
    expected = rkpd.bottleneck(moved.diagram(grid), f.diagram(grid)) / epsilon
    assert f.persistence_influence([point], grid=grid)[0] == pytest.approx(expected, rel=1e-3)
    assert f.persistence_influence([[1e9, 0]])[0] == pytest.approx(expected, rel=1e-3)


def test_a_rejected_point_has_no_influence():
    f = rkpd.robust_kde(cloud(n=600, clutter=300))
    assert f.inlyingness([[1e3, 0]])[0] == 0
    assert f.persistence_influence([[1e3, 0]])[0] == 0


@pytest.mark.parametrize("name", ["robust", "distance", "dtm"])
def test_gross_influence_is_the_most_over_the_region(name):
    # The region has more nodes than the diagram has ends, so the two calls solve for opposite sides.
    f, region = FILTERS[name](cloud(), None), rkpd.Grid((-3, -2), (0.4, 0.3), (16, 15))
    gross = f.gross_influence(region, threads=2)
    assert gross.value == f.persistence_influence(dense.nodes(region), threads=1).max()
    assert f.persistence_influence([gross.point])[0] == pytest.approx(gross.value, rel=1e-6)


@given(
    seed=st.integers(0, 10**6),
    loss=st.sampled_from([rkpd.Squared(), rkpd.Charbonnier(), rkpd.Charbonnier(1.5, 0.1), rkpd.Cauchy(1.5)]),
    fit=st.sampled_from([rkpd.robust_kde, rkpd.kernel_distance]),
)
def test_the_bound_holds(seed, loss, fit):
    rng = np.random.default_rng(seed)
    f = fit(rng.normal(size=(20, 2)), bandwidth=rng.uniform(0.3, 3), loss=loss)
    points = rng.normal(0, 5, (6, 2))
    bounds = f.influence_bound(points) * (1 + 1e-5)
    assert (f.persistence_influence(points) <= bounds).all()
    assert np.abs(f.influence(points[0], np.r_[points, f.points])).max() <= bounds[0]


def test_the_printed_bound_fails():
    points, loss, far = cloud(), rkpd.Cauchy(0.1), np.array([[40.0, 0.0]])
    f = rkpd.robust_kde(points, bandwidth=BANDWIDTH, loss=loss)
    both = np.r_[points, far]
    z = dense.residuals(dense.gram(both, both, BANDWIDTH), np.r_[f.weights, 0])
    phi = dense.phi(loss, z)
    zeta = phi + 2 * (z * phi / loss.scale) ** 2
    printed = z[-1] * phi[-1] / zeta[:-1].mean() / dense.volume(BANDWIDTH, 2)
    assert f.persistence_influence(far)[0] > 1.2 * printed
    with pytest.raises(ValueError, match="mean rho''"):
        f.influence_bound(far)


@pytest.mark.parametrize("scale", [1e-150, 1e150])
def test_influence_follows_the_units(scale):
    points = cloud()
    for fit, power in (
        (lambda x, s: rkpd.robust_kde(x, bandwidth=BANDWIDTH * s, loss=rkpd.Huber(0.9)), -2),
        (lambda x, s: rkpd.dtm(x), 1),
    ):
        scaled = fit(points * scale, scale).influence(CONTAMINANTS[0] * scale, points * scale)
        assert_close(scaled / scale**power, fit(points, 1).influence(CONTAMINANTS[0], points), 1e-5)


def test_one_point():
    assert rkpd.kde([0.0], bandwidth=1).influence(0, [0, 1]) == pytest.approx([0, 0], abs=1e-6)
    median = rkpd.robust_kde([0.0], bandwidth=1, loss=rkpd.Absolute())
    assert median.persistence_influence([5.0]) == pytest.approx([0], abs=1e-4)
    # The root mean square distance grows as the square root of the share.
    assert rkpd.dtm([0.0], mass=1).persistence_influence([0.0, 1.0]).tolist() == [0, np.inf]


@pytest.mark.parametrize("name", ["kde", "dtm"])
def test_bad_input(name):
    f = FILTERS[name](cloud(), None)
    assert f.persistence_influence(np.empty((0, 2))).shape == (0,)
    assert f.influence([0, 0], np.empty((0, 2))).shape == (0,)
    for call, message in [
        (lambda: f.influence([0, 0, 0], [[0, 0]]), "point has 3 coordinates"),
        (lambda: f.influence([], [[0, 0]]), "point has 0 coordinates"),
        (lambda: f.influence([[0, 0], [1, 1]], [[0, 0]]), "one point"),
        (lambda: f.influence([0, np.nan], [[0, 0]]), "non-finite"),
        (lambda: f.persistence_influence([[np.inf, 0]]), "^points has 1 non-finite"),
        (lambda: f.gross_influence(rkpd.Grid((0,), (1,), (3,))), "1 axes"),
        (lambda: rkpd.dtm(cloud()).influence_bound([[0, 0]]), "not the DTM"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()
