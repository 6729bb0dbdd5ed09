import pickle
import subprocess
import sys

import joblib
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator

import rkpd
from rkpd.sklearn import BettiCurve, Landscape, PersistenceImage, RobustKernelDensity, RobustPersistence
from scenes import SHAPES


def arc(rng, count, centre, radius, turn):
    angle = rng.uniform(0, 2 * np.pi) + rng.uniform(0, 2 * np.pi * turn, count)
    return centre + radius * np.c_[np.cos(angle), np.sin(angle)] + rng.normal(0, 0.1, (count, 2))


def rings_or_ring_and_c(seed, count):
    """Label 1 has a fifth of its second ring missing. Sizes vary, and clutter is 40% of each cloud."""
    rng = np.random.default_rng(seed)
    labels = np.arange(count) % 2
    clouds = []
    for label in labels:
        n = rng.integers(150, 300)
        first, second = rng.uniform(1.1, 1.6, 2)
        rings = arc(rng, n, (-2, -2), first, 1), arc(rng, n, (2, 2), second, 0.8 if label else 1)
        clouds.append(np.vstack([*rings, rng.uniform(-4, 4, (4 * n // 3, 2))]))
    return clouds, labels


@pytest.fixture(scope="module")
def clouds():
    return rings_or_ring_and_c(1, 8)[0]


@pytest.fixture(scope="module")
def diagrams(clouds):
    bandwidth = np.median([rkpd.kde(cloud).bandwidth for cloud in clouds])
    return [rkpd.diagram(cloud, bandwidth=bandwidth) for cloud in clouds]


@pytest.mark.filterwarnings("ignore::RuntimeWarning", "ignore::sklearn.exceptions.SkipTestWarning")
def test_the_density_passes_check_estimator():
    results = check_estimator(RobustKernelDensity())
    assert "check_outliers_train" in {
        result["check_name"] for result in results if result["status"] == "passed"
    }


def test_outliers_are_the_rejected_points():
    points, _ = SHAPES["two_rings"].draw(0, 800, 0.5)
    model, density = RobustKernelDensity().fit(points), rkpd.robust_kde(points)
    assert density.rejected.sum() > 100
    assert_array_equal(model.predict(points) == -1, density.rejected)
    assert_allclose(np.exp(model.score_samples(points)), density(points), atol=1e-300)


def test_far_points_are_outliers_after_a_clean_fit():
    points, _ = SHAPES["ring"].draw(0, 500, 0)
    model = RobustKernelDensity(loss=rkpd.Squared()).fit(points)
    assert model.predict([[2, 0], [0, 0], [1e9, 0]]).tolist() == [1, -1, -1]
    assert (model.predict(points) == -1).sum() == 1


def test_contamination_is_a_share_of_the_weight():
    points, _ = SHAPES["ring"].draw(0, 500, 0.2)
    weights = np.arange(len(points)) % 4
    outliers = RobustKernelDensity(contamination=0.3).fit_predict(points, sample_weight=weights) == -1
    assert abs(weights[outliers].sum() - 0.3 * weights.sum()) <= 1.5


def test_identical_points_are_inliers():
    model = RobustKernelDensity(bandwidth=1).fit(np.zeros((5, 2)))
    assert model.predict([[0, 0], [3, 0]]).tolist() == [1, -1]


def test_a_search_finds_the_bandwidth_despite_clutter():
    points, _ = SHAPES["ring"].draw(0, 600, 0.5)
    search = GridSearchCV(RobustKernelDensity(), {"bandwidth": [0.03, 0.1, 0.4, 1.5]}, cv=3).fit(points)
    assert search.best_params_ == {"bandwidth": 0.1}


@pytest.mark.parametrize("contamination", [0, 0.6, "most", np.nan])
def test_bad_contamination_is_named(contamination):
    with pytest.raises(ValueError, match="contamination is"):
        RobustKernelDensity(contamination=contamination).fit(np.eye(3))


def test_defaults_tell_two_rings_from_a_ring_and_a_c():
    clouds, labels = rings_or_ring_and_c(0, 200)
    diagrams = RobustPersistence().fit_transform(clouds)
    for vectorizer in PersistenceImage(), Landscape():
        for classifier in SVC(), LogisticRegression():
            accuracy = cross_val_score(make_pipeline(vectorizer, classifier), diagrams, labels).mean()
            assert accuracy >= 0.97, (vectorizer, classifier)


def test_grid_search_over_a_whole_pipeline():
    clouds, labels = rings_or_ring_and_c(2, 16)
    pipeline = make_pipeline(RobustPersistence(), Landscape(dims=1), SVC())
    grid = {"robustpersistence__bandwidth": [3.0, 0.25], "landscape__layers": [1, 2]}
    search = GridSearchCV(pipeline, grid, cv=2, error_score="raise").fit(clouds, labels)
    assert search.best_params_ == {"robustpersistence__bandwidth": 0.25, "landscape__layers": 2}
    assert_array_equal(pickle.loads(pickle.dumps(search)).predict(clouds), labels)


@pytest.mark.parametrize("backend", ["sequential", "threading", "loky", "multiprocessing"])
def test_each_joblib_backend_gives_the_same_diagrams(backend, clouds, diagrams):
    with joblib.parallel_config(backend=backend, n_jobs=2):
        assert RobustPersistence().fit_transform(clouds) == diagrams


def test_a_dask_cluster_gives_the_same_diagrams(clouds, diagrams, tmp_path):
    local = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": tmp_path}
    # Without a dashboard the scheduler still serves a health page, by default on a fixed port.
    scheduler = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, scheduler_kwargs=scheduler, **local) as cluster,
        Client(cluster) as client,
        joblib.parallel_config(backend="dask"),
    ):
        assert RobustPersistence().fit_transform(clouds) == diagrams
        assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) > 0


def test_batches_come_in_several_forms(clouds, diagrams):
    transformer = RobustPersistence()
    with pytest.raises(NotFittedError):
        transformer.transform(clouds)
    assert transformer.fit_transform(iter(clouds)) == diagrams
    assert transformer.transform(pd.Series([pd.DataFrame(clouds[0])], index=[7])) == diagrams[:1]
    assert transformer.transform(clouds[0][None]) == diagrams[:1]
    assert transformer.transform([]) == []


def test_each_cloud_can_keep_its_own_bandwidth(clouds):
    lines = [clouds[0][:, 0], 1000 * clouds[1][:, 0]]
    assert RobustPersistence(bandwidth="own").fit_transform(lines) == [rkpd.diagram(line) for line in lines]


@pytest.mark.parametrize(
    ("batch", "message"),
    [
        (np.ones((50, 2)), r"X has shape \(50, 2\), which is one cloud"),
        (np.ones((50, 2)).tolist(), r"X has shape \(50, 2\), which is one cloud"),
        (pd.DataFrame(np.ones((50, 2))), r"X has shape \(50, 2\), which is one cloud"),
        ([], "X is empty"),
        ([np.eye(2, 1000)], r"X\[0\].*\(2, 1000\)"),
        ([np.eye(9, 2), np.eye(9, 3)], r"X\[1\] has shape \(9, 3\)"),
        ([np.full((9, 2), np.nan)], r"X\[0\].*non-finite"),
    ],
)
def test_bad_batches_are_named(batch, message):
    with pytest.raises(ValueError, match=message):
        RobustPersistence().fit_transform(batch)


@pytest.mark.parametrize(
    ("vectorizer", "width"), [(PersistenceImage(), 400), (Landscape(), 500), (BettiCurve(), 100)]
)
def test_vectorizers_keep_the_training_window(vectorizer, width, diagrams):
    with pytest.raises(NotFittedError):
        vectorizer.transform(diagrams)
    fitted = clone(vectorizer)
    features = fitted.fit_transform(diagrams)
    assert features.shape == (len(diagrams), 2 * width)
    assert features[:, :width].max() == features[:, width:].max() == 1
    raw = clone(vectorizer).set_params(dims=[0], scale=False).fit_transform(diagrams)
    assert_array_equal(raw / fitted.scales_[0], features[:, :width])
    assert fitted.get_params() == vectorizer.get_params()
    assert_array_equal(fitted.transform(diagrams[3:4]), features[3:4])
    table = clone(vectorizer).set_params(dims=1).set_output(transform="pandas").fit_transform(diagrams)
    assert_array_equal(table, features[:, width:])
    assert table.columns.str.contains("_h1_").all()
    with pytest.raises(ValueError, match="another direction"):
        fitted.transform([rkpd.Diagram({1: []}, superlevel=False)])
    with pytest.raises(TypeError, match="list of diagrams"):
        fitted.transform(diagrams[0])


def test_a_pipeline_gives_a_named_table(clouds):
    pipeline = make_pipeline(RobustPersistence(), Landscape()).set_output(transform="pandas")
    table = pipeline.fit_transform(clouds)
    assert table.shape == (len(clouds), 1000)
    assert list(table.columns) == list(pipeline.get_feature_names_out())


def test_rkpd_imports_without_scikit_learn_and_names_the_extra():
    code = "import sys; sys.modules['sklearn'] = None; import rkpd; print('imported'); import rkpd.sklearn"
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert run.stdout == "imported\n"
    assert "the extra [sklearn]" in run.stderr


def test_outliers_among_images_of_784_pixels():
    images = np.random.default_rng(0).normal(128, 10, (300, 784))
    model = RobustKernelDensity().fit(images)
    assert model.predict([np.full(784, 128), np.zeros(784)]).tolist() == [1, -1]
    assert np.isfinite(model.score(images))
