import os
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

# RKPD_TEST_SCALE=100 runs a hundred times the examples.
settings.register_profile(
    "seeded",
    max_examples=40 * int(os.environ.get("RKPD_TEST_SCALE", "1")),
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data_dir():
    if not os.environ.get("RKPD_TEST_DATA"):
        pytest.skip("RKPD_TEST_DATA does not name a folder of reference data")
    return Path(os.environ["RKPD_TEST_DATA"])


@pytest.fixture(scope="session")
def gudhi():
    if sys.version_info >= (3, 15):
        pytest.skip("GUDHI has no build for Python 3.15")
    import gudhi.hera
    import gudhi.representations

    return gudhi
