"""Each experiment's command runs at a small size, and writes its table and its figure."""

import runpy
import sys
from pathlib import Path

import numpy as np
import pytest

Image = pytest.importorskip("PIL.Image")
pytest.importorskip("sklearn")

FOLDER = Path(__file__).parents[2] / "bench" / "experiments"


@pytest.fixture
def run(monkeypatch, tmp_path):
    def run_command(name, *arguments):
        monkeypatch.syspath_prepend(FOLDER)
        monkeypatch.setattr(sys, "argv", [name, "--repeats", "2", "--output", str(tmp_path), *arguments])
        runpy.run_path(str(FOLDER / f"{name}.py"), run_name="__main__")
        with Image.open(tmp_path / f"{name}.png") as figure:
            assert np.ptp(figure.convert("L")) > 0
        lines = (tmp_path / f"{name}.md").read_text().splitlines()[2:]
        rows = [line[2:-2].split(" | ") for line in lines]
        return {(row[0], row[1]): [float(cell.split()[0]) for cell in row[2:] if cell] for row in rows}

    return run_command


def test_bottleneck_simulation(run):
    table = run("bottleneck_simulation")
    assert 0.005 < table["0.8", "KDE"][0] < 0.03
    assert table["0.8", "Authors' recipe"][0] < table["0.8", "KDE"][0]


def test_persistence_influence(run):
    table = run("persistence_influence", "--radii", "10", "30")
    assert table["30", "DTM"][2] > 2 * table["10", "DTM"][2]
    assert table["30", "Default loss"][0] < table["30", "KDE"][0]


def test_random_circles(run):
    table = run("random_circles", "--clouds", "10")
    assert len(table) == 12
    assert all(0 <= error < 16 for row in table.values() for error in row)


def test_mpeg7(run, tmp_path):
    y, x = np.mgrid[:60, :60]
    for bars, name in enumerate(("beetle", "bone", "spring", "deer", "horse"), start=1):
        for i in range(4):
            shape = (x * bars % 60 < 40) & (y >= i)
            Image.fromarray(shape).save(tmp_path / f"{name}-{i}.png")
    table = run("mpeg7", str(tmp_path))
    assert len(table) == 12
    assert table["3", "KDE"][0] < 2 / 3  # better than chance
