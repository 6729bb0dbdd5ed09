from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from rkpd import datasets

GENERATORS = [
    datasets.two_rings,
    datasets.annulus,
    partial(datasets.random_circles, 3),
    partial(datasets.outline, np.eye(5)),
]


@pytest.mark.parametrize("generate", GENERATORS)
def test_the_signal_comes_first_and_repeats_under_a_seed(generate):
    cloud = generate(200, clutter=0.25, seed=1)
    assert cloud.shape == (250, 2)
    assert_array_equal(cloud[:200], generate(200, clutter=0, seed=np.random.default_rng(1)))
    assert not np.array_equal(cloud, generate(200, clutter=0.25, seed=2))


def test_points_lie_on_their_shapes():
    assert_allclose(np.hypot(*(datasets.circle(50, radius=3, centre=(1, 2), seed=0) - (1, 2)).T), 3)
    assert_allclose(np.hypot(*datasets.annulus(clutter=0, seed=0).T), 4.5, atol=0.5)
    rings = datasets.two_rings(3000, clutter=0, seed=0)
    assert_allclose(
        [np.hypot(*(rings[:2000] + 1).T).mean(), np.hypot(*(rings[2000:] - 2).T).mean()], [2, 1], atol=0.02
    )


def test_an_outline_is_upright_and_closed_at_the_border():
    image = np.zeros((50, 100))
    image[:20, :40] = 255
    points = datasets.outline(image, 2000, clutter=0, seed=0)
    assert_allclose([points.min(axis=0), points.max(axis=0)], [[0, 0.3], [0.4, 0.5]], atol=0.001)
    assert np.minimum(points - (0, 0.3), (0.4, 0.5) - points).min(axis=1).max() <= 0.01


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (partial(datasets.two_rings, -1), "n is -1"),
        (partial(datasets.annulus, clutter=np.nan), "clutter is nan"),
        (partial(datasets.random_circles, 0), "count is 0"),
        (partial(datasets.circle, 5, centre=(1, 2, 3)), "centre"),
        (partial(datasets.outline, np.zeros((3, 3))), "non-zero pixel"),
        (partial(datasets.outline, np.ones((3, 3, 3))), "2-D"),
    ],
)
def test_errors(call, message):
    with pytest.raises(ValueError, match=message):
        call()
