import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.figure import Figure

import rkpd
import rkpd.plot
from rkpd.datasets import circle, two_rings

matplotlib.use("agg")
pytestmark = pytest.mark.filterwarnings("error::UserWarning")


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


@pytest.fixture
def ax():
    return Figure().add_subplot()


@pytest.fixture(scope="module")
def rings():
    f = rkpd.robust_kde(np.vstack([two_rings(2000, seed=0), [[1e9, 0]]]))
    return f, f.diagram(), f.confidence_band(seed=0)


def drawn(ax, label):
    return next(line for line in ax.lines if line.get_label().startswith(label)).get_xydata()


def texts(ax):
    return [text.get_text() for text in [*ax.texts, *(ax.get_legend().texts if ax.get_legend() else [])]]


def test_diagram_marks_the_significant_bars_above_the_band(rings, ax):
    _, d, band = rings
    assert rkpd.plot.diagram(d, band=band, ax=ax) is ax
    np.testing.assert_array_equal(drawn(ax, "H1"), d.significant(band)[1])
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("death", "birth")
    shades = [collection.get_paths()[0] for collection in ax.collections]
    assert not any(shade.contains_points(drawn(ax, "H1") + np.array([1e-9, 0])).any() for shade in shades)
    assert all(shade.contains_point(d[0][-1] + [0, 1e-4]) for shade in shades)


def test_barcode_draws_the_longest_bars(rings, ax):
    d = rings[1]
    assert rkpd.plot.barcode(d, max_bars=2, ax=ax) is ax
    ends = [(bar.get_x(), bar.get_x() + bar.get_width()) for bar in ax.patches]
    np.testing.assert_allclose(ends, np.vstack([d[0][:2], d[1][:2]]), atol=1e-15)


def test_infinite_ends_lie_on_labelled_edges(ax):
    d = rkpd.Diagram({0: [[1, np.inf], [-np.inf, 2]], 2: [[2, 3]]}, superlevel=False)
    rkpd.plot.diagram(d, ax=ax)
    lower, upper = ax.get_xlim()
    assert sorted(drawn(ax, "H0").tolist()) == [[lower, 2], [1, upper]]
    assert dict(zip(ax.get_yticks(), ax.get_yticklabels(), strict=True))[upper].get_text() == "\u221e"
    assert dict(zip(ax.get_xticks(), ax.get_xticklabels(), strict=True))[lower].get_text() == "\u2212\u221e"


@pytest.mark.parametrize("pairs", [{}, {1: []}, {0: [[0, np.inf]]}, {0: [[1e-150, 2e-150]], 5: []}])
@pytest.mark.parametrize("plot", [rkpd.plot.diagram, rkpd.plot.barcode])
def test_bare_diagrams_give_a_picture(plot, pairs):
    ax = plot(rkpd.Diagram(pairs, superlevel=False))
    ax.figure.canvas.draw()
    assert np.isfinite(ax.get_xlim()).all()


def test_weights_show_the_cloud_and_own_up_to_the_far_outlier(rings, ax):
    f = rings[0]
    assert rkpd.plot.weights(f, ax=ax) is ax
    rejected, kept = ax.collections
    assert len(rejected.get_offsets()) == f.rejected.sum() - 1
    np.testing.assert_allclose(np.sort(kept.get_array()), np.sort(f.weights[~f.rejected]) * len(f.weights))
    assert np.abs(ax.get_xlim()).max() < 6
    assert "1 far point out of view" in texts(ax)


def test_a_clump_of_missing_values_does_not_stretch_the_view(ax):
    points = np.vstack([circle(400, seed=0), np.full((60, 2), -9999)])
    rkpd.plot.weights(rkpd.kde(points, bandwidth=0.1), ax=ax)
    assert 1 < np.abs(ax.get_xlim()).min() < 2
    assert "60 far points out of view" in texts(ax)


def test_a_large_cloud_is_sampled(ax):
    rkpd.plot.weights(rkpd.kde(circle(100_000, spread=0.1, seed=0), bandwidth=0.1), ax=ax)
    assert len(ax.collections[0].get_offsets()) == 30_000
    assert "30,000 of 100,000 points drawn" in texts(ax)


def test_density_is_upright_with_the_loop_on_the_ring(ax):
    f = rkpd.robust_kde(circle(1000, radius=0.7, centre=(4, 1), spread=0.05, seed=0) * [2, 1], bandwidth=0.12)
    assert rkpd.plot.density(f, ax=ax) is ax
    [image] = ax.images
    left, right, bottom, top = image.get_extent()
    values = image.get_array()
    row, column = np.unravel_index(values.argmax(), values.shape)
    x, y = left + (column + 0.5) * (right - left) / 500, bottom + (row + 0.5) * (top - bottom) / 500
    assert image.origin == "lower"
    assert f([[x, y]])[0] == pytest.approx(values.max(), rel=1e-4)
    loop = max((line.get_xydata() for line in ax.lines), key=len)
    np.testing.assert_allclose(np.hypot(*(loop / [2, 1] - [4, 1]).T), 0.7, atol=0.15)
    assert "1 loop" in texts(ax)


def test_a_void_is_drawn_as_a_surface():
    points = np.random.default_rng(0).normal(size=(1500, 3))
    f = rkpd.kde(points / np.linalg.norm(points, axis=1, keepdims=True), bandwidth=0.25)
    ax = rkpd.plot.density(f, f.diagram().significant(f.confidence_band(seed=0)))
    ax.figure.canvas.draw()
    assert ax.name == "3d"
    assert "1 void" in texts(ax)


CLOUDS = {
    "line": np.random.default_rng(0).normal(size=200),
    "one point": np.array([[1e7, 2.0]]),
    "constant column": np.column_stack([np.linspace(0, 5, 50), np.ones(50)]),
    "four dimensions": np.random.default_rng(0).normal(size=(20, 4)) / 4,
}


@pytest.mark.parametrize(
    ("fit", "points"),
    [
        *[pytest.param(lambda x: rkpd.robust_kde(x, bandwidth=1), x, id=name) for name, x in CLOUDS.items()],
        pytest.param(rkpd.dtm, circle(200, seed=0), id="dtm"),
        pytest.param(rkpd.kernel_distance, circle(200, seed=0), id="kernel distance"),
    ],
)
def test_overview(fit, points):
    f = fit(points)
    labels = ["$\\oops{$", "y", "z", "w"][: f.points.shape[1]]
    figure = rkpd.plot.overview(f, labels=labels)
    figure.canvas.draw()
    assert [ax.get_xlabel() for ax in figure.axes[:2]] == [labels[0]] * 2
    lower, upper = figure.axes[0].get_xlim()
    assert lower < f.points[:, 0].min() <= f.points[:, 0].max() < upper


def test_wrong_arguments(rings):
    f, d, _ = rings
    with pytest.raises(TypeError, match="d is a ndarray; it must be a Diagram"):
        rkpd.plot.diagram(d[0])
    with pytest.raises(TypeError, match="f is a ndarray"):
        rkpd.plot.weights(f.points)
    with pytest.raises(ValueError, match="a list of 2 names"):
        rkpd.plot.weights(f, labels="xy")
    with pytest.raises(ValueError, match="no locations"):
        rkpd.plot.density(f, rkpd.Diagram({0: d[0]}, superlevel=True))
    with pytest.raises(ValueError, match="max_bars is 0"):
        rkpd.plot.barcode(d, max_bars=0)
