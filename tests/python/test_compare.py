"""The command that times rkpd beside its peers, on a clock that the test turns."""

import json
import sys
from types import SimpleNamespace

import pytest

import compare
from peers.case import Case, Race


@pytest.mark.parametrize(("answer", "target", "verdict"), [(1, 2, "met"), (1, 4, "MISSED"), (0, 2, "DIFFER")])
def test_the_fastest_peer_counts_and_every_peer_must_agree(
    monkeypatch, tmp_path, capsys, answer, target, verdict
):
    ticks = []

    def runner(seconds, result):
        return lambda threads: ticks.append(seconds) or result

    race = Race(runner(1, 1), {"slow": runner(20, answer), "fast": runner(3, 1)}, agree=int.__eq__)
    module = SimpleNamespace(cases=lambda: [Case("work", "input", target, lambda: race)])
    monkeypatch.setitem(sys.modules, "peers.stand_in", module)
    monkeypatch.setattr(compare, "MODULES", ["stand_in"])
    monkeypatch.setitem(compare.CLOCKS, "wall", lambda: sum(ticks))
    monkeypatch.setattr(sys, "argv", ["compare", "--json", str(tmp_path / "out.json")])

    assert compare.main() == (verdict == "DIFFER")
    assert capsys.readouterr().out.split()[-1] == verdict
    results = json.loads((tmp_path / "out.json").read_text())
    assert [(r["threads"], r["peer"], r["ratio"]) for r in results] == [(1, "fast", 3), (2, "fast", 3)]
