import pickle

import numpy as np
import pytest

import rkpd
from reference.cubical import cubical_pairs


def ring(n, radius=1.0, centre=(0, 0), noise=0.03, seed=0):
    angles = np.linspace(0, 2 * np.pi, n, endpoint=False)
    jitter = np.random.default_rng(seed).normal(0, noise, (n, 2))
    return radius * np.column_stack([np.cos(angles), np.sin(angles)]) + centre + jitter


def winding_number(polyline, point):
    arms = (polyline - point) @ [1, 1j]
    return abs(round(np.angle(arms[1:] / arms[:-1]).sum() / (2 * np.pi)))


def test_a_density_diagram_is_that_of_its_values():
    f = rkpd.kde(np.random.default_rng(0).uniform(0, 1, (30, 2)), bandwidth=0.1)
    grid = rkpd.Grid(0, 0.07, (15, 14))
    values = f.on_grid(grid)
    expected = rkpd.Diagram(dict(enumerate(cubical_pairs(values, superlevel=True))), superlevel=True)
    d = f.diagram(grid)
    for k in d.dims:
        np.testing.assert_allclose(d[k], np.maximum(expected[k], 0), atol=1e-5 * values.max())


@pytest.mark.parametrize("grid", [None, rkpd.Grid((0, -0.5), (0.05, 0.05), (128, 64))])
@pytest.mark.parametrize("fit", [rkpd.kde, rkpd.kernel_distance, rkpd.dtm])
def test_a_ring_is_located_in_data_coordinates(fit, grid):
    points = ring(600, 0.7, (4, 1))
    f = fit(points, mass=0.03) if fit is rkpd.dtm else fit(points, bandwidth=0.07)
    d = f.diagram(grid)
    loop = d.cycle(1, 0).vertices
    assert np.linalg.norm(d.death_locations(1)[0] - (4, 1)) < 0.2
    assert np.abs(np.linalg.norm(loop - (4, 1), axis=1) - 0.7).max() < 0.1
    assert (loop[0] == loop[-1]).all()
    assert winding_number(loop, (4, 1)) == 1
    assert len(d.members(1, 0)) > 0.95 * len(points)
    np.testing.assert_allclose(f(d.birth_locations(1)[:1]), d.births(1)[:1], rtol=1e-4)


@pytest.mark.parametrize(("scale", "shift"), [(1e-100, 0), (1e100, 0), (1, 1e7)])
def test_locations_follow_the_units(scale, shift):
    points = np.vstack([ring(400), [[1e9, 0]]]) * scale + shift
    d = rkpd.kde(points, bandwidth=0.08 * scale).diagram()
    assert np.linalg.norm((d.death_locations(1)[0] - shift) / scale) < 0.2
    assert d.labels(1).tolist() == [0] * 400 + [-1]


@pytest.mark.parametrize("tilt", [None, 0.6])
def test_a_bent_hole_dies_inside_itself(tilt):
    # A horseshoe, whose centroid is outside it.
    turn, across = np.linspace(0.5, 2 * np.pi - 0.5, 600), np.linspace(1, 2, 80)
    outline = np.concatenate(
        [np.exp(1j * turn), 2 * np.exp(1j * turn), *np.outer(np.exp([0.5j, -0.5j]), across)]
    )
    lift = np.eye(2) if tilt is None else np.array([[1, 0, 0], [0, np.cos(tilt), np.sin(tilt)]])
    d = rkpd.kde(np.column_stack([outline.real, outline.imag]) @ lift, bandwidth=0.05).diagram()
    assert d.deaths(1)[0] == 0
    assert abs(np.linalg.norm(d.death_locations(1)[0]) - 1.5) < 0.15


def test_every_loop_of_a_foam_goes_round_its_own_hole():
    f = rkpd.kde(np.random.default_rng(1).uniform(0, 1, (3000, 2)), bandwidth=0.015)
    d = f.diagram()
    assert len(d[1]) > 50
    for i, (birth, death_location) in enumerate(zip(d.births(1), d.death_locations(1), strict=True)):
        loop = d.cycle(1, i).vertices
        assert winding_number(loop, death_location) == 1
        assert f(loop).min() == pytest.approx(birth, rel=1e-4)


def test_labels_follow_the_clusters_and_skip_rejected_rows():
    rng = np.random.default_rng(2)
    points = np.concatenate([rng.normal(0, 0.5, 600), rng.normal(4, 0.5, 300)])
    weights = np.r_[0, np.ones(899)]
    d = rkpd.kde(points, bandwidth=0.2, sample_weight=weights).diagram()
    assert d.labels(2).tolist() == [-1] + [0] * 599 + [1] * 300
    assert d.members(0, 1).tolist() == list(range(600, 900))
    assert d.members(0, 0).tolist() == list(range(1, 900))
    for count in (0, 1000):
        with pytest.raises(ValueError, match=f"n_clusters is {count}"):
            d.labels(count)


def test_significant_features_can_be_located():
    f = rkpd.kde(np.vstack([ring(1500), ring(1500, 0.8, (2.5, 0))]), bandwidth=0.12)
    d = f.diagram().significant(f.confidence_band(seed=0))
    assert (len(d[0]), len(d[1])) == (2, 2)
    assert d.labels().tolist() == [1] * 1500 + [0] * 1500
    assert d.members(0, 0).tolist() == list(range(1500, 3000))
    np.testing.assert_allclose(d.death_locations(1), [(2.5, 0), (0, 0)], atol=0.15)
    assert winding_number(d.cycle(1, 1).vertices, (0, 0)) == 1


def test_a_pickled_diagram_is_small_and_located():
    d = rkpd.kde(ring(50_000), bandwidth=0.1).diagram()
    data = pickle.dumps(d)
    assert len(data) < 5000
    np.testing.assert_array_equal(pickle.loads(data).death_locations(1), d.death_locations(1))


def test_chameleon_has_nine_clusters(data_dir):
    metrics = pytest.importorskip("sklearn.metrics")
    table = np.loadtxt(data_dir / "clouds" / "chameleon_t7-10k.csv", delimiter=",", skiprows=1)
    assert metrics.adjusted_rand_score(table[:, 2], rkpd.diagram(table[:, :2]).labels(9)) >= 0.9
