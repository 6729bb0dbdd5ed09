"""Runs the examples of each page in order, in an empty folder, and follows the pages' links."""

import os
import re
import shlex
import subprocess
import sys
import textwrap
from pathlib import Path

import matplotlib
import matplotlib.pyplot as plt
import pytest

from rkpd.cli import main

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
BLOCK = re.compile(r"^( *)```(python|console)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
NUMBER = re.compile(r"-?\d[\d,]*(?:\.\d+)?(?:e[-+]\d+)?")


def assert_same_output(printed, shown):
    """Words must be equal, and numbers within 2%."""
    assert NUMBER.sub("#", printed).split() == NUMBER.sub("#", shown).split(), printed
    numbers = [
        [float(number.replace(",", "")) for number in NUMBER.findall(text)] for text in (printed, shown)
    ]
    assert numbers[0] == pytest.approx(numbers[1], rel=0.02), printed


def run_commands(block, capfd):
    """A line that starts with `$ ` is a command, and any lines below it are what it prints."""
    for entry in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
        command, _, shown = entry.partition("\n")
        program, *arguments = shlex.split(command, comments=True)
        assert program in ("rkpd", "python"), f"{program} cannot be run here; put it in an sh block"
        capfd.readouterr()
        status = main(arguments) if program == "rkpd" else subprocess.call([sys.executable, *arguments])
        out, err = capfd.readouterr()
        assert (status != 0) == ("rkpd: error:" in shown), err
        if shown.strip():
            assert_same_output(err + out, shown)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=lambda p: p.name
)
def test_examples_run(page, tmp_path, monkeypatch, capfd, request):
    matplotlib.use("agg")
    (tmp_path / "examples").symlink_to(ROOT / "examples", target_is_directory=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    text, names = page.read_text(), {"__name__": "__main__"}
    if "import gudhi" in text:
        request.getfixturevalue("gudhi")
    try:
        for block in BLOCK.finditer(text):
            source = textwrap.dedent(block[3])
            if block[2] == "python":
                padding = "\n" * text.count(
                    "\n", 0, block.start(3)
                )  # So that a traceback names the page's line.
                exec(compile(padding + source, os.fspath(page), "exec"), names)
            else:
                run_commands(source, capfd)
    finally:
        plt.close("all")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!\w+:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
