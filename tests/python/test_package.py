"""What the package and the umbrella header offer."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

import rkpd

ROOT = Path(__file__).parents[2]


def test_the_version_is_the_projects():
    assert f'version = "{rkpd.__version__}"' in (ROOT / "pyproject.toml").read_text()


def test_slow_modules_load_on_first_use():
    slow = "[name for name in ('matplotlib', 'sklearn', 'pyarrow') if name in sys.modules]"
    code = f"import sys, rkpd; print({slow}); rkpd.plot.overview; print({slow})"
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert run.stdout.splitlines() == ["[]", "['matplotlib']"]
    with pytest.raises(AttributeError, match="plots"):
        _ = rkpd.plots


def test_one_header_includes_all_the_others():
    folder = ROOT / "cpp/include/rkpd"
    included = re.findall(r'#include "rkpd/(.*)"', (folder / "rkpd.hpp").read_text())
    assert {*included, "rkpd.hpp"} == {header.name for header in folder.iterdir()}
