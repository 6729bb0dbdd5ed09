"""The fitted weights, against the plain iteration on a dense Gram matrix."""

import pickle

import numpy as np
import pytest
from hypothesis import assume, example, given
from hypothesis import strategies as st

import rkpd
from reference import density as reference
from scenes import SHAPES

RECIPE = rkpd.Hampel(quantiles=(0.5, 0.9, 0.95))
SMOOTH_LOSSES = st.one_of(
    st.builds(rkpd.Huber, st.floats(0.1, 1.5)),
    st.builds(rkpd.Charbonnier, st.floats(1, 2), st.floats(0.1, 3)),
    st.builds(rkpd.Cauchy, st.floats(0.5, 3)),
    st.just(rkpd.Squared()),
)
pytestmark = pytest.mark.filterwarnings("ignore:.*every point is alone")


@st.composite
def clouds(draw, least=1, ties=True):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    size, dim = draw(st.integers(least, 120)), draw(st.integers(1, 6))
    points = rng.normal(size=(size, dim)) * rng.choice([0.5, 1], (size, 1)) / dim**0.5
    return np.round(points * 4) / 4 if ties and draw(st.booleans()) else points


def scene(name, seed, size, k):
    points = SHAPES[name].draw(seed, size, 0.4)[0]
    return points, rkpd.knn_bandwidth(points, k)


def assert_same_weights(actual, expected, tolerance):
    assert len(actual) * np.abs(actual - expected).max() < tolerance


@given(
    clouds(), SMOOTH_LOSSES, st.sampled_from(["gaussian", "matern12", "matern32", "matern52"]), st.booleans()
)
def test_smooth_losses(points, loss, kernel, weighted):
    mass = 0.5 * (np.arange(len(points)) % 3 != 1) * (1 + np.arange(len(points)) % 5) if weighted else None
    fit = rkpd.robust_kde(points, bandwidth=0.4, loss=loss, kernel=kernel, sample_weight=mass, tol=1e-10)
    assert fit.converged
    assert_same_weights(
        fit.weights, reference.robust_weights(reference.gram(points, points, 0.4, kernel), loss, mass), 1e-6
    )


@given(clouds(least=30, ties=False), st.sampled_from([rkpd.Absolute(), RECIPE]))
def test_median_and_recipe(points, loss):
    fit = rkpd.robust_kde(points, bandwidth=0.6, loss=loss, tol=1e-10)
    assert_same_weights(
        fit.weights, reference.robust_weights(reference.gram(points, points, 0.6), loss), 1e-5
    )


@pytest.mark.parametrize(
    ("name", "k"), [("two_rings", 5), ("two_rings", 60), ("annulus", 25), ("sphere", 20)]
)
def test_short_cuts_reach_the_fixed_point_of_the_plain_iteration(name, k):
    points, sigma = scene(name, k, 1500, k)
    expected = reference.robust_weights(reference.gram(points, points, sigma), RECIPE)
    assert_same_weights(
        rkpd.robust_kde(points, bandwidth=sigma, loss=RECIPE, tol=1e-10).weights, expected, 1e-6
    )
    assert np.array_equal(rkpd.robust_kde(points, bandwidth=sigma, loss=RECIPE).rejected, expected == 0)


@pytest.mark.filterwarnings("ignore:KIRWLS did not converge")
@given(clouds(least=20))
def test_the_objective_never_rises_for_fixed_knots(points):
    matrix = reference.gram(points, points, 0.4)
    median = rkpd.robust_kde(points, bandwidth=0.4, loss=rkpd.Absolute(), tol=1e-10)
    a, b, c = np.quantile(reference.residuals(matrix, median.weights), (0.3, 0.6, 0.9))
    assume(a > 1e-3 and c - b > 1e-4)
    loss = rkpd.Hampel(knots=(a, b, c))
    fits = [
        rkpd.robust_kde(points, bandwidth=0.4, loss=loss, tol=1e-10, max_iter=median.n_iter + steps)
        for steps in range(1, 9)
    ]
    objective = [
        reference.hampel_rho(loss.knots, reference.residuals(matrix, fit.weights)).mean()
        for fit in [median, *fits]
    ]
    assert np.diff(objective).max() < 1e-10


@given(clouds())
def test_squared_loss_gives_the_kde(points):
    fit = rkpd.robust_kde(points, bandwidth=0.4, loss=rkpd.Squared())
    assert np.array_equal(fit(points), rkpd.kde(points, bandwidth=0.4)(points))
    assert fit.weights == pytest.approx(1 / len(points))


@given(clouds(), st.sampled_from([RECIPE, rkpd.Hampel(), rkpd.Cauchy()]))
@example(np.array([[-0.25], [-0.25], [0.75], [0.25]]), RECIPE)
def test_row_order_does_not_matter(points, loss):
    order = np.random.default_rng(0).permutation(len(points))
    first, second = (
        rkpd.robust_kde(rows, bandwidth=0.4, loss=loss).weights for rows in (points, points[order])
    )
    assert_same_weights(first[order], second, 1e-5)


@pytest.mark.parametrize("loss", [RECIPE, rkpd.Huber(0.9)])
def test_whole_sample_weights_act_as_repeated_rows(loss):
    points, sigma = scene("ring", 1, 200, 10)
    repeats = np.arange(len(points)) % 4
    weighted = rkpd.robust_kde(points, bandwidth=sigma, loss=loss, sample_weight=1e200 * repeats, tol=1e-10)
    repeated = rkpd.robust_kde(np.repeat(points, repeats, axis=0), bandwidth=sigma, loss=loss, tol=1e-10)
    assert weighted(points) == pytest.approx(repeated(points), abs=1e-7)
    assert weighted.rejected_share == pytest.approx(repeated.rejected_share)
    assert not weighted.rejected[repeats == 0].any()


@pytest.mark.parametrize("loss", [RECIPE, rkpd.Hampel(), rkpd.Absolute()])
@pytest.mark.parametrize(
    "points",
    [
        [[0, 0]],
        [[0, 0], [1, 0]],
        [[3, 3]] * 50,
        100 * np.eye(40, 2).cumsum(axis=0) * np.arange(40)[:, None],
        np.c_[np.cos(np.arange(60) * np.pi / 30), np.sin(np.arange(60) * np.pi / 30)],
    ],
    ids=["one", "two", "identical", "alone", "polygon"],
)
def test_tied_residuals_keep_equal_weights(points, loss):
    fit = rkpd.robust_kde(points, bandwidth=0.3, loss=loss)
    assert fit.converged
    assert fit.weights == pytest.approx(1 / len(points), rel=1e-5)


@pytest.mark.parametrize("loss", [RECIPE, rkpd.Absolute()])
@pytest.mark.parametrize("repeats", [366, 700, 4000])
@pytest.mark.parametrize("seed", range(6))
def test_a_row_that_holds_most_of_the_mass_is_the_median(seed, repeats, loss):
    others = np.random.default_rng(seed).normal(size=(300, 1 + seed % 3))
    points = np.repeat(others, [repeats] + [1] * 299, axis=0)
    fit = rkpd.robust_kde(points, bandwidth=0.3, loss=loss)
    assert fit.converged
    assert fit.weights[:repeats].sum() > 0.99


@pytest.mark.parametrize("seed", [14, 21, 37])
def test_the_recipe_settles_on_one_very_heavy_point(seed):
    rng = np.random.default_rng(seed)
    points = np.r_[rng.uniform(-2, 2, 300), rng.normal(1, 0.05, 800)]
    mass = np.exp(3 * rng.normal(size=1100))
    mass[0] = 6 * mass.sum()
    fit = rkpd.robust_kde(points, bandwidth=0.007, loss=RECIPE, kernel="matern32", sample_weight=mass)
    assert fit.converged
    assert fit.weights[0] > 0.999


def test_fitted_knots_repeat_the_recipe():
    points, sigma = scene("two_rings", 0, 400, 5)
    fit = rkpd.robust_kde(points, bandwidth=sigma, loss=RECIPE)
    assert_same_weights(rkpd.robust_kde(points, bandwidth=sigma, loss=fit.loss).weights, fit.weights, 1e-5)
    assert fit.inlyingness(points) == pytest.approx(fit.weights / fit.weights.max(), abs=1e-4)
    assert fit.inlyingness([[50, 50]]) == 0


@pytest.mark.parametrize(
    ("name", "clutter"), [("two_rings", 0), ("two_rings", 2), ("annulus", 1), ("sphere", 0.4)]
)
def test_the_fitted_loss_repeats_the_default_fit(name, clutter):
    points = SHAPES[name].draw(0, 600, clutter)[0]
    points[:5] = -9999
    fit = rkpd.robust_kde(points)
    printed = eval(repr(fit.loss), {"Hampel": rkpd.Hampel})
    for loss in fit.loss, printed, pickle.loads(pickle.dumps(fit)).loss:
        again = rkpd.robust_kde(points, bandwidth=fit.bandwidth, loss=loss)
        assert np.array_equal(again.weights, fit.weights)
        assert again.loss == fit.loss


@pytest.mark.parametrize("ramp", [(2, 1, 0), (1, 2, -1), (1, np.inf, 0), (np.nan, 2, 0), (1, 2)])
def test_bad_ramps_are_refused(ramp):
    with pytest.raises(ValueError, match="ramp"):
        rkpd.Hampel(ramp=ramp)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("repeats", [2, 40])
def test_repeats_and_rows_without_weight_are_no_neighbours(repeats):
    lone = np.outer(np.random.default_rng(0).permutation(100), [1.0, 2.0])
    near = lone + 0.01
    with pytest.warns(RuntimeWarning, match="every point is alone"):
        rkpd.kde(np.tile(lone, (repeats, 1)), bandwidth=0.02)
    with pytest.warns(RuntimeWarning, match="every point is alone"):
        rkpd.kde(np.r_[near, lone], bandwidth=0.02, sample_weight=np.repeat([0, 1], 100))
    rkpd.kde(np.r_[np.tile(lone, (repeats, 1)), near[37:38]], bandwidth=0.02)
    rkpd.kde(np.tile(lone[0], (repeats, 1)), bandwidth=0.02)


def test_a_fit_that_does_not_converge_says_so():
    points, sigma = scene("two_rings", 0, 400, 5)
    with pytest.warns(RuntimeWarning, match="did not converge in 7 steps"):
        fit = rkpd.robust_kde(points, bandwidth=sigma, loss=RECIPE, max_iter=7)
    assert (fit.converged, fit.n_iter) == (False, 7)
    assert "not converged" in repr(fit)


def test_knots_below_every_residual_are_refused():
    with pytest.raises(ValueError, match="no point keeps any weight"):
        rkpd.robust_kde(np.arange(20), bandwidth=1, loss=rkpd.Hampel(knots=(0.1, 0.2, 0.3)))


@pytest.mark.parametrize("fit", [rkpd.robust_kde, rkpd.kde, rkpd.kernel_distance])
def test_pickling(fit):
    points, sigma = scene("ring", 0, 300, 10)
    original = fit(points, bandwidth=sigma, kernel="matern52", sample_weight=np.arange(len(points)))
    copy = pickle.loads(pickle.dumps(original))
    assert (repr(copy), copy.loss, copy.n_iter) == (repr(original), original.loss, original.n_iter)
    assert np.array_equal(copy(points), original(points))
