"""What every fit does with the input that users really give it."""

import numpy as np
import pytest

import rkpd

FITS = [rkpd.robust_kde, rkpd.kde, rkpd.kernel_distance, rkpd.dtm]
CLOUD = rkpd.datasets.two_rings(150, seed=0)


def with_value(value):
    points = CLOUD.copy()
    points[17, 1] = value
    return points


@pytest.mark.parametrize("fit", [*FITS, rkpd.diagram, lambda points: rkpd.knn_bandwidth(points, 5)])
@pytest.mark.parametrize(
    ("points", "message"),
    [
        (with_value(np.nan), "1 non-finite value, the first in row 17"),
        (with_value(-np.inf), "row 17"),
        (with_value(np.finfo(float).max), "row 17"),
        (np.ma.masked_equal(with_value(-9999), -9999), "row 17"),
        ([[1, 2], [3, None]], "row 1"),
        ([[1, 2], [None, "n/a"]], "'n/a' in row 1"),
        ([[1, 2], [3, 10**400]], "row 1"),
        ([], "empty"),
        (np.empty((0, 2)), "empty"),
        (np.empty((5, 0)), "columns"),
        (np.zeros((4, 3, 2)), r"shape \(4, 3, 2\)"),
        (3.0, r"shape \(\)"),
        ([[1, 2], [3]], "rectangular"),
        ([["1", "2"], ["3", "4"]], "text"),
        (CLOUD + 1j, "complex"),
        ("points.csv", "text"),
    ],
)
def test_bad_points(fit, points, message):
    with pytest.raises(ValueError, match=message):
        fit(points)


def test_a_transposed_cloud_is_named():
    with pytest.raises(ValueError, match=r"shape \(2, 210\).*transpose"):
        rkpd.diagram(CLOUD.T)


@pytest.mark.parametrize("fit", FITS)
@pytest.mark.parametrize("weights", [-1, 0, np.nan, np.inf])
def test_bad_sample_weights(fit, weights):
    for sample_weight in (np.full(len(CLOUD), weights), [1, 2], [], np.ones((len(CLOUD), 1))):
        with pytest.raises(ValueError, match="sample_weight"):
            fit(CLOUD, sample_weight=sample_weight)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("bandwidth", [0, -1, np.nan, np.inf, "scott", [1, 2], True]),
        ("tol", [0, -1, 1, np.nan, None]),
        ("max_iter", [0, 1.5, 10**30]),
        ("threads", [0, -1, 1.5, 10**6]),
        ("kernel", ["tophat", None]),
        ("loss", ["huber", rkpd.Huber]),
        ("max_dim", [-1, 0.5]),
        ("grid", [100, rkpd.Grid(0, 1, 5)]),
    ],
)
def test_settings_out_of_range(name, values):
    for value in values:
        with pytest.raises((ValueError, TypeError), match=name):
            rkpd.diagram(CLOUD, **{name: value})


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: rkpd.Hampel(knots=(1, 0.5, 2)), "knots"),
        (lambda: rkpd.Hampel(knots=(1, 2)), "three"),
        (lambda: rkpd.Hampel(quantiles=(50, 90, 95)), "quantiles"),
        (lambda: rkpd.Hampel(knots=(1, 2, 3), quantiles=(0.1, 0.2, 0.3)), "both"),
        (lambda: rkpd.Huber(np.nan), "scale"),
        (lambda: rkpd.Charbonnier(alpha=3), "alpha"),
        (lambda: rkpd.Grid(0, 0, 5), "step"),
        (lambda: rkpd.Grid(np.nan, 1, 5), "finite"),
        (lambda: rkpd.Grid(0, 1, (5, 0)), "shape"),
        (lambda: rkpd.Grid((0, 0), 1, (5, 5, 5)), "each axis"),
    ],
)
def test_bad_losses_and_grids(make, message):
    with pytest.raises(ValueError, match=message):
        make()


@pytest.mark.parametrize("fit", FITS)
def test_queries(fit):
    function = fit(CLOUD)
    assert function(np.empty((0, 2))).shape == (0,)
    assert np.isfinite(function([[1e150, -1e150]])).all()
    for query, message in (([[0, np.nan]], "row 0"), ([0, 1], "columns"), (np.zeros((3, 3)), "columns")):
        with pytest.raises(ValueError, match=message):
            function(query)


@pytest.mark.parametrize("fit", FITS)
def test_any_array_like_gives_the_same_fit(fit):
    points = np.round(64 * CLOUD)
    expected = fit(points)(points)
    strided = np.repeat(points, 2, axis=1)[:, ::2]
    for form in (
        points.tolist(),
        points.astype(int),
        points.astype(">f4"),
        np.asfortranarray(points),
        np.frombuffer(b"head" + points.tobytes(), offset=4).reshape(points.shape),
        strided,
    ):
        assert np.array_equal(fit(form)(form), expected)


@pytest.mark.parametrize("fit", FITS)
def test_a_fit_keeps_its_own_copy(fit):
    points, weights = CLOUD.copy(), np.arange(len(CLOUD), dtype=float)
    function = fit(points, sample_weight=weights)
    expected = function(CLOUD), function.diagram()
    points[:], weights[:] = 0, 1
    assert np.array_equal(function(CLOUD), expected[0])
    assert function.diagram() == expected[1]
    with pytest.raises(ValueError, match="read-only"):
        function.weights[0] = 1


@pytest.mark.parametrize("fit", FITS)
@pytest.mark.parametrize("scale", [1e-150, 1e150])
def test_extreme_scales_keep_the_significant_features(fit, scale):
    def counts(points):
        function = fit(points)
        significant = function.diagram().significant(function.confidence_band(seed=0))
        return [len(significant[dim]) for dim in (0, 1)]

    points = rkpd.datasets.two_rings(2000, seed=0)
    assert counts(points * scale) == counts(points)
