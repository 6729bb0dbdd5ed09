"""Agreement with the results of the paper's own R code."""

import json

import numpy as np
import pytest

import rkpd

RECIPE = rkpd.Hampel(quantiles=(0.5, 0.9, 0.95))


class Published:
    def __init__(self, folder):
        self.folder = folder
        self.params = json.loads((folder / "params.json").read_text())
        self.points = self.table("points")
        self.grid = rkpd.Grid(*(self.params[f"grid_{part}"] for part in ("lower", "step", "shape")))

    def table(self, name):
        return np.loadtxt(self.folder / f"{name}.csv", delimiter=",", skiprows=1)

    def values(self, name):
        return self.table(name).reshape(self.grid.shape, order="F")

    def fit(self, loss, **options):
        return rkpd.robust_kde(self.points, bandwidth=self.params["bandwidth"], loss=loss, **options)


@pytest.fixture(params=["influence_annulus", "mixture_1d", "sphere_3d", "two_circles_p02"])
def published(request, data_dir):
    return Published(data_dir / "authors" / request.param)


@pytest.mark.parametrize(("loss", "name"), [(rkpd.Absolute(), "weights_median"), (RECIPE, "weights_hampel")])
def test_weights(published, loss, name):
    weights = published.fit(loss, tol=1e-10).weights
    assert len(weights) * np.abs(weights - published.table(name)).max() < 1e-6


def test_knots(published):
    knots = published.fit(RECIPE, tol=1e-10).loss.knots
    assert knots == pytest.approx(published.params["hampel_knots"], abs=1e-10)


def test_default_tolerance_rejects_the_same_points(published):
    assert np.array_equal(published.fit(RECIPE).rejected, published.table("weights_hampel") == 0)


@pytest.mark.parametrize(("loss", "name"), [(rkpd.Squared(), "grid_kde"), (RECIPE, "grid_rkde")])
def test_grid_values(published, loss, name):
    expected = published.values(name)
    values = published.fit(loss, tol=1e-10).on_grid(published.grid)
    assert np.abs(values - expected).max() < 1e-6 * expected.max()
