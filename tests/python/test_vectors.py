import numpy as np
import persim
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import rkpd
from reference import vectors as reference
from reference.diagrams import diagrams
from rkpd import betti_curves, landscapes, persistence_images

batches = st.booleans().flatmap(lambda flag: st.lists(diagrams(superlevel=flag), min_size=1, max_size=3))
windows = st.none() | st.tuples(st.floats(-3, 0.5), st.floats(1, 5))
weights = st.sampled_from(["persistence", "uniform"])


def random_bars(seed, count):
    return np.sort(np.random.default_rng(seed).random((count, 2)), axis=1)


@given(
    batches, st.tuples(*[st.integers(1, 25)] * 2), weights, st.none() | st.floats(0.01, 9), windows, windows
)
def test_images_match_the_reference(batch, pixels, weight, sigma, births, persistences):
    images = persistence_images(
        batch,
        0,
        resolution=pixels,
        weight=weight,
        sigma=sigma,
        birth_range=births,
        persistence_range=persistences,
    )
    assert (images.values >= 0).all()
    window = images.sigma, images.birth_range, images.persistence_range
    rounding = 1e-12 * max(1, np.abs(images.birth_range).max() / images.sigma / 100)
    for diagram, values in zip(batch, images.values, strict=True):
        expected = reference.image(diagram[0], diagram.superlevel, pixels, weight, *window)
        assert_allclose(values, expected, rtol=0, atol=rounding)


@given(batches, st.integers(1, 12), st.integers(2, 17), windows)
def test_curves_match_the_reference(batch, layers, resolution, window):
    tents = landscapes(batch, 0, layers=layers, resolution=resolution, level_range=window)
    counts = betti_curves(batch, 0, resolution=resolution, level_range=window)
    assert_allclose(tents.levels, np.linspace(*(window or counts.level_range), resolution), atol=1e-14)
    for index, diagram in enumerate(batch):
        assert_array_equal(tents.values[index], reference.landscape(diagram[0], layers, tents.levels))
        assert_array_equal(
            counts.values[index], reference.betti_curve(diagram[0], diagram.superlevel, counts.levels)
        )


def test_images_match_persim():
    bars = random_bars(0, 150)
    imager = persim.PersistenceImager(
        birth_range=(0, 1), pers_range=(0, 2), pixel_size=0.125, kernel_params={"sigma": 0.1**2}
    )
    ours = persistence_images(
        [bars], resolution=(8, 16), sigma=0.1, birth_range=(0, 1), persistence_range=(0, 2)
    )
    assert_allclose(2 * ours.values[0], imager.transform(bars), atol=1e-12)


def test_landscapes_match_gudhi(gudhi):
    bars = random_bars(1, 60)
    theirs = gudhi.representations.Landscape(4, 50, sample_range=[0, 1], keep_endpoints=True)(bars)
    ours = landscapes([bars], layers=4, resolution=50, level_range=(0, 1))
    assert_allclose(np.sqrt(2) * ours.values.ravel(), theirs, atol=1e-14)


def test_superlevel_vectors_mirror_those_of_the_negated_function():
    bars = np.array([[1, 5], [2, 3], [-np.inf, 9]])
    upper = rkpd.Diagram({0: bars}, superlevel=True)
    lower = rkpd.Diagram({0: -bars[:, ::-1]}, superlevel=False)
    assert_allclose(
        persistence_images([upper]).values, persistence_images([lower]).values[:, ::-1], atol=1e-13
    )
    assert_allclose(landscapes([upper]).values, landscapes([lower]).values[..., ::-1], atol=1e-13)
    assert betti_curves([upper], resolution=9).values.tolist() == [[1, 2, 3, 2, 2, 1, 1, 1, 1]]
    assert betti_curves([lower], resolution=9).values.tolist() == [[1, 1, 1, 1, 2, 2, 3, 2, 1]]


@pytest.mark.parametrize(
    "bars", [[[0, 1], [0, 3]], [[0, np.inf]], [[0, np.inf], [1, 2]], [[-np.inf, np.inf]], [[1e20, np.inf]]]
)
def test_degenerate_diagrams_give_finite_images(bars):
    values = persistence_images([bars], resolution=(7, 9)).values
    assert values.shape == (1, 7, 9)
    assert np.isfinite(values).all()
    assert values.sum() > 0.2


@pytest.mark.parametrize("vectorise", [persistence_images, landscapes, betti_curves])
def test_an_empty_dimension_gives_zeros(vectorise):
    empty = rkpd.Diagram({0: [[0, 1]], 1: []}, superlevel=True)
    values = vectorise([empty, empty], 1).values
    assert len(values) == 2
    assert not values.any()
    assert vectorise([], 1).values.shape == (0, *values.shape[1:])


@pytest.mark.parametrize("scale", [1e-150, 1e-3, 1e150])
def test_default_images_do_not_depend_on_units(scale):
    batch = [random_bars(seed, 5) for seed in range(3)]
    expected = persistence_images(batch).values
    assert expected.max() > 0.05 > 1e-4 > expected.min()
    assert_allclose(persistence_images([bars * scale for bars in batch]).values, expected, atol=1e-12)


def test_a_later_batch_can_share_the_window():
    batch = [random_bars(seed, 40) for seed in range(600)]
    images, curves = persistence_images(batch, threads=2), landscapes(batch, threads=2)
    window = {name: getattr(images, name) for name in ("sigma", "birth_range", "persistence_range")}
    assert_array_equal(persistence_images(batch[590:], **window, threads=1).values, images.values[590:])
    assert_array_equal(landscapes(batch[590:], level_range=curves.level_range).values, curves.values[590:])


@pytest.mark.parametrize(
    ("vectorise", "options", "message"),
    [
        (persistence_images, {"sigma": 0}, "sigma is 0"),
        (persistence_images, {"sigma": np.nan}, "sigma is nan"),
        (persistence_images, {"resolution": 0}, "resolution is 0"),
        (persistence_images, {"resolution": 10**6}, "resolution is 1000000"),
        (persistence_images, {"resolution": (1, 2, 3)}, "resolution is"),
        (persistence_images, {"weight": "linear"}, "weight is 'linear'"),
        (persistence_images, {"birth_range": (1, 1)}, r"birth_range is \(1, 1\)"),
        (persistence_images, {"persistence_range": (-2, -1)}, "above 0"),
        (landscapes, {"layers": -1}, "layers is -1"),
        (landscapes, {"layers": 2**31 - 1, "resolution": 2**31 - 1}, "lower the resolution"),
        (betti_curves, {"resolution": 1}, "at least 2"),
        (betti_curves, {"level_range": (0, np.inf)}, "level_range"),
        (betti_curves, {"level_range": 3}, "level_range is 3"),
    ],
)
def test_bad_settings_are_named(vectorise, options, message):
    with pytest.raises((ValueError, MemoryError), match=message):
        vectorise([[[0, 1]]], **options)


def test_bad_batches_are_named():
    diagram = rkpd.Diagram({0: [[0, 1]], 1: []}, superlevel=True)
    with pytest.raises(TypeError, match="list of diagrams"):
        persistence_images(diagram, 0)
    with pytest.raises(ValueError, match=r"diagrams\[0\] has shape \(2,\)"):
        persistence_images(diagram[0])
    with pytest.raises(ValueError, match="choose one"):
        landscapes([diagram])
    with pytest.raises(ValueError, match="mix sublevel and superlevel"):
        betti_curves([diagram, rkpd.Diagram({0: []}, superlevel=False)], 0)
