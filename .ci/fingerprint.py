"""Prints results that pass through every SIMD kernel or, given such a printout, checks against it.

Under an emulated CPU this shows that the wheel uses no instruction that the CPU lacks.
"""

import json
import sys
from pathlib import Path

import numpy as np

import rkpd


def results() -> dict[str, list[float]]:
    random = np.random.default_rng(0)
    found = {}
    for dim in (1, 2, 3):
        points = random.normal(size=(300, dim))
        fits = {
            "default": rkpd.robust_kde(points),
            "crowded": rkpd.robust_kde(random.normal(size=(5000, dim)), bandwidth=1),
            "matern": rkpd.robust_kde(points, bandwidth=1, kernel="matern52", loss=rkpd.Cauchy(), tol=1e-4),
            "kernel distance": rkpd.kernel_distance(points, bandwidth=0.7),
            "dtm": rkpd.dtm(points, mass=0.1),
        }
        grid = rkpd.Grid([-3] * dim, 0.5, 13)
        for name, f in fits.items():
            found[f"{name} in {dim}-D"] = [*f(points[:9]), rkpd.total_persistence(f.diagram(grid))]
    found["10-D"] = [*rkpd.robust_kde(random.normal(size=(200, 10)), bandwidth=2, loss=rkpd.Cauchy()).weights]

    a, b = (rkpd.cubical_diagram(random.random((12, 12, 12)), superlevel=True) for _ in range(2))
    found["distances"] = [rkpd.bottleneck(a, b), rkpd.wasserstein(a, b)]
    found["image"] = [*rkpd.persistence_images([a, b], 1).values.sum(axis=2).ravel()]
    f = rkpd.robust_kde(random.normal(size=(300, 2)), bandwidth=0.4)
    found["band"] = [*f.confidence_band(seed=0).threshold(np.array([0.0, 0.1]), 1), *f.diagram()[0][0]]
    return found


if len(sys.argv) == 1:
    print(json.dumps(results()))
else:
    expected = json.loads(Path(sys.argv[1]).read_text())
    for name, values in results().items():
        np.testing.assert_allclose(values, expected[name], rtol=0, atol=1e-4 * max(values), err_msg=name)
    print(f"{len(expected)} results agree with the native run")
