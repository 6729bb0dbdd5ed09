"""Work past a limit is refused before its memory is taken."""

import subprocess
import sys

import pytest

SCRIPT = """
import resource
resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))
import numpy as np, rkpd
cloud = np.random.default_rng(0).normal(size=(50_000, 3))
try:
    {call}
except ValueError as error:
    print(error)
assert len(rkpd.diagram(rkpd.datasets.two_rings(seed=0))[1]) >= 2
assert int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) < 400_000
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the cap and the peak are Linux's")
@pytest.mark.parametrize(
    ("call", "advice"),
    [
        ("rkpd.kde(cloud).on_grid(rkpd.Grid(0, 1, (1000, 1000, 1000)))", "larger step"),
        ("rkpd.dtm(cloud).diagram(rkpd.Grid(0, 1, (1000, 1000, 1000)))", "larger step"),
        ("rkpd.Grid(0, 1, (2**30,) * 4)", "limit"),
        ("rkpd.diagram(cloud, bandwidth=0.002)", "larger bandwidth"),
        ("rkpd.diagram(cloud.reshape(-1, 4)[:5000], bandwidth=0.1, kernel='matern12')", "larger bandwidth"),
        ("rkpd.diagram(cloud.reshape(-1, 5))", "1 to 4 columns"),
        ("rkpd.kde(cloud).confidence_band(resamples=10**9)", "resamples"),
        ("rkpd.kde(cloud).confidence_band(grid=rkpd.Grid(0, 1, (1000, 1000, 1000)))", "larger step"),
        ("rkpd.distance_matrix([np.array([[0.0, 1]])] * 30_000)", "memory"),
        ("rkpd.persistence_images([np.array([[0.0, 1]])] * 1000, resolution=2000)", "memory"),
    ],
)
def test_refusal_under_a_2_gb_cap(call, advice, monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    result = subprocess.run(
        [sys.executable, "-c", SCRIPT.format(call=call)], capture_output=True, text=True, timeout=60
    )
    assert result.returncode == 0, result.stderr
    assert advice in result.stdout
