import csv
import json
import os
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest

import rkpd
from rkpd.cli import main
from rkpd.datasets import circle

CENTRE = (1e7 + 40, -10)


@pytest.fixture(scope="module")
def ring():
    clutter = np.random.default_rng(1).uniform(-21, 21, (150, 2))
    return np.concatenate([circle(800, radius=7, spread=0.05, seed=0), clutter]) + CENTRE


@pytest.fixture
def run(ring, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    np.savetxt("ring.csv", ring, delimiter=",", header="x,y", comments="")

    def run(command):
        try:
            status = main(command.split())
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run


def table(path):
    with open(path, newline="") as file:
        header, *rows = csv.reader(file)
    return dict(zip(header, np.array(rows).T, strict=True))


def test_the_loop_is_printed_where_it_is(run, ring):
    status, out, err = run("ring.csv")
    f = rkpd.robust_kde(ring)
    assert (status, err) == (0, "")
    assert f"bandwidth    {f.bandwidth:.4g}\nrejected     {f.rejected_share:.1%}" in out
    [loop] = [line.split() for line in out.splitlines() if line.startswith("loop")]
    assert np.hypot(*(np.array(loop[-2:], float) - CENTRE)) < 6


def test_files_hold_what_the_library_computes(run, ring):
    assert run("ring.csv --seed 3 --alpha 0.1 --diagram d.json --save-weights w.csv --json s.json")[0] == 0
    assert run("ring.csv --seed 3 --alpha 0.1 --diagram d.csv")[0] == 0
    f = rkpd.robust_kde(ring)
    d = f.diagram()
    significant = d.significant(f.confidence_band(alpha=0.1, seed=3))
    assert rkpd.load("d.json") == d

    points = table("w.csv")
    np.testing.assert_array_equal(points["line"].astype(int), np.arange(len(ring)) + 2)
    np.testing.assert_array_equal(points["weight"].astype(float), f.weights)
    np.testing.assert_array_equal(points["rejected"] == "true", f.rejected)
    np.testing.assert_array_equal(points["cluster"].astype(int), significant.labels())
    np.testing.assert_array_equal(points["x"].astype(float), ring[:, 0])

    bars = table("d.csv")
    loops = (bars["dim"] == "1") & (bars["significant"] == "true")
    np.testing.assert_array_equal(bars["birth"][loops].astype(float), significant.births(1))
    np.testing.assert_array_equal(bars["death_y"][loops].astype(float), significant.death_locations(1)[:, 1])

    with open("s.json") as file:
        summary = json.load(file)
    assert summary["significant"] == [len(significant[0]), 1]
    assert summary["features"][-1]["location"] == significant.death_locations(1)[0].tolist()
    assert sorted(os.listdir()) == ["d.csv", "d.json", "ring.csv", "s.json", "w.csv"]


@pytest.mark.parametrize(
    ("options", "fit"),
    [
        ("--method kde --bandwidth 2", lambda x: rkpd.kde(x, bandwidth=2)),
        ("--method dtm --mass 0.1", lambda x: rkpd.dtm(x, mass=0.1)),
        ("--method kernel-distance --bandwidth 2", lambda x: rkpd.kernel_distance(x, bandwidth=2)),
        ("--loss cauchy:0.5 --bandwidth 2", lambda x: rkpd.robust_kde(x, bandwidth=2, loss=rkpd.Cauchy(0.5))),
        (
            "--loss hampel-quantiles --bandwidth 2",
            lambda x: rkpd.robust_kde(x, bandwidth=2, loss=rkpd.Hampel(quantiles=(0.5, 0.9, 0.95))),
        ),
    ],
)
def test_settings_reach_the_fit(run, ring, options, fit):
    status, out, _ = run(f"ring.csv {options} --diagram d.json --json -")
    assert status == 0
    assert rkpd.load("d.json") == fit(ring).diagram()
    assert json.loads(out, parse_constant=pytest.fail)["points"] == len(ring)


def test_sample_weights_and_dropped_rows(run, ring):
    counts = np.arange(len(ring)) % 3
    np.savetxt(
        "counted.csv", np.column_stack([ring, counts]), delimiter=",", header="x,y,n\n1,?,1", comments=""
    )
    status, _, err = run("counted.csv --weight-column n --drop-bad-rows --method kde --save-weights w.csv")
    assert (status, err) == (0, "rkpd: counted.csv: dropped 1 of 951 rows as bad: line 2\n")
    np.testing.assert_allclose(table("w.csv")["weight"].astype(float), counts / counts.sum())


def test_names_stay_text(run, ring):
    np.savetxt("odd.csv", ring, delimiter=",", header="=1+1,$\\oops{$", comments="")
    assert run("odd.csv --plot p.SVG --save-weights w.csv")[0] == 0
    assert "'=1+1" in table("w.csv")
    with open("p.SVG") as file:
        assert "$\\oops{$" in file.read()


def test_awkward_names(run, ring):
    np.savetxt("odd.csv", ring, delimiter=",", header="weight,a\x01" + "b" * 200, comments="")
    assert run("odd.csv --columns 1,2 --plot p.svg --save-weights w.csv")[0] == 0
    np.testing.assert_array_equal(table("w.csv")["weight_"].astype(float), ring[:, 0])
    ElementTree.parse("p.svg")


@pytest.mark.parametrize(
    "output", ["--save-weights a.csv", "--diagram a.csv", "--diagram a.json", "--json a.json"]
)
def test_only_its_own_files_are_replaced(run, tmp_path, output):
    assert [run(f"ring.csv --method kde {output}")[0] for _ in range(2)] == [0, 0]
    path = tmp_path / output.split()[1]
    path.write_text("1\n2\n")
    assert "did not write" in run(f"ring.csv {output}")[2]
    assert path.read_text() == "1\n2\n"


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        ("", 2, "FILE"),
        ("ring.csv --loss tukey", 2, "huber[:SCALE]"),
        ("ring.csv --loss huber:-1", 2, "-1"),
        ("ring.csv --loss hampel:1", 2, "hampel-knots"),
        ("ring.csv --method dtm --bandwidth 1", 2, "--bandwidth does not apply"),
        ("ring.csv --alpha 5", 2, "between 0 and 1"),
        ("ring.csv --seed -1", 2, "--seed"),
        ("ring.csv --bandwidth nan", 1, "bandwidth"),
        ("ring.csv --columns x,z", 1, "no column 'z'; give a name or a position from 1 'x', 2 'y'"),
        ("ring.csv --encoding morse", 1, "morse"),
        ("missing.csv", 1, "missing.csv"),
        (".", 1, "directory"),
        ("ring.csv --save-weights ./ring.csv", 1, "would overwrite the input"),
        ("ring.csv --save-weights link.csv", 1, "would overwrite the input"),
        ("ring.csv --diagram a.json --json a.json", 1, "would overwrite --diagram"),
        ("ring.csv --plot a.txt", 1, "must end in .png"),
        ("ring.csv --plot nowhere/a.png", 1, "nowhere is not a folder"),
        ("ring.csv --save-weights .", 1, "not a regular file"),
    ],
)
def test_an_error_is_one_line_and_changes_no_file(run, tmp_path, command, status, message):
    os.symlink("ring.csv", "link.csv")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    found, out, err = run(command)
    assert (found, out, err.count("\n")) == (status, "", 1)
    assert err.startswith("rkpd: error: ")
    assert message in err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_progress_and_ctrl_c(run, monkeypatch):
    np.save("large.npy", circle(200_000, spread=0.1, seed=0))
    shown = []

    def interrupt(text):
        shown.append(text)
        if len(shown) == 1:
            raise KeyboardInterrupt

    monkeypatch.setattr(sys.stderr, "write", interrupt)
    assert run("large.npy --progress --alpha 0.001 --save-weights w.csv")[:2] == (130, "")
    assert shown[0].startswith("\r")
    assert "".join(shown).endswith("rkpd: interrupted\n")
    assert not os.path.exists("w.csv")


def test_a_missing_extra_is_named(run):
    code = (
        "import sys; sys.modules['pyarrow'] = None; from rkpd.cli import main; sys.exit(main(['ring.csv']))"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "extra [cli]" in done.stderr
