import errno
import json
import os
import pickle
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy import inf

import rkpd
from reference.diagrams import diagrams
from rkpd import load, save

VERSION_1 = Path(__file__).parent / "fixtures" / "diagram_v1.json"
DIAGRAM = rkpd.Diagram({0: [[-inf, 0.1], [1e-300, 1 / 30]], 2: [[2, inf]], 3: []}, superlevel=True)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("storage") / "diagram.json"


def changed(**fields):
    return json.dumps(json.loads(VERSION_1.read_bytes()) | fields).encode()


def loads_or_is_refused(path, content):
    path.write_bytes(content)
    try:
        diagram = load(path)
    except ValueError as error:
        assert str(error).startswith(f"cannot load {path}")
    else:
        save(diagram, path)
        assert load(path) == diagram


@given(diagrams(st.floats(allow_nan=False), min_dims=0))
def test_round_trip(path, diagram):
    save(diagram, path)
    assert load(str(path)) == diagram


def test_version_1_is_still_read_and_written(path):
    assert load(VERSION_1) == DIAGRAM
    save(DIAGRAM, path)
    assert json.loads(path.read_bytes()) == json.loads(VERSION_1.read_bytes())


def test_a_failed_write_keeps_the_old_file(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    path = tmp_path / "diagram.json"
    save(DIAGRAM, path)
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match=r"No space.*diagram\.json"):
        save(rkpd.Diagram({}, superlevel=False), path)
    assert load(path) == DIAGRAM
    assert list(tmp_path.iterdir()) == [path]


def test_saving_follows_links_and_keeps_permissions(tmp_path):
    target, link = tmp_path / "target", tmp_path / "link"
    target.touch(0o600)
    link.symlink_to(target)
    save(DIAGRAM, link)
    assert (load(target), target.stat().st_mode & 0o777, link.is_symlink()) == (DIAGRAM, 0o600, True)


def test_only_regular_files_are_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for path in (tmp_path, tmp_path / "pipe"):
        with pytest.raises(OSError, match="not a regular file"):
            save(DIAGRAM, path)
    with pytest.raises(FileNotFoundError, match=r"missing/diagram\.json"):
        save(DIAGRAM, tmp_path / "missing" / "diagram.json")


BAD_FILES = {
    "empty": (b"", "Expecting value"),
    "pickle": (pickle.dumps(DIAGRAM), "cannot load"),
    "deep nesting": (b"[" * 200_000, "cannot load"),
    "other JSON": (b"[1]", 'lacks "format"'),
    "later version": (changed(version=2), "version 2.*upgrade"),
    "true as version": (changed(version=True), "must be a number"),
    "number as direction": (changed(superlevel=1), "true or false"),
    "reversed bar": (changed(pairs=[[[2, 1]]]), r"\(2, 1\)"),
    "true as end": (changed(pairs=[[[0, True]]]), "bar 0 of dimension 0"),
    "text as end": (changed(pairs=[[], [[0, "1"]]]), "bar 0 of dimension 1"),
    "NaN": (changed(pairs=[[[0, float("nan")]]]), "finite number or null"),
    "overflowing end": (changed(pairs=[[[0, 10**400]]]), "finite number or null"),
    "many dimensions": (changed(pairs=[[]] * 100_000), "100000 dimensions"),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_bad_files_are_refused_briefly(path, name):
    content, message = BAD_FILES[name]
    path.write_bytes(content)
    with pytest.raises(ValueError, match=message) as refusal:
        load(path)
    assert len(str(refusal.value)) < len(str(path)) + 200


@given(
    st.lists(
        st.tuples(
            st.integers(0, 160),
            st.integers(0, 4),
            st.binary(max_size=3) | st.text('-0.9e,[]"', max_size=3).map(str.encode),
        ),
        max_size=3,
    )
)
def test_fuzzed_bytes(path, edits):
    content = bytearray(VERSION_1.read_bytes())
    for start, length, replacement in edits:
        content[start : start + length] = replacement
    loads_or_is_refused(path, content)


atoms = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=2)
values = st.recursive(
    atoms,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.just("0"), inner, max_size=1),
    max_leaves=6,
)
near_pairs = st.lists(st.lists(st.lists(atoms, min_size=2, max_size=2) | values, max_size=2), max_size=2)


@given(st.sampled_from(["pairs", "format", "version", "superlevel"]), values | near_pairs)
def test_fuzzed_fields(path, field, value):
    loads_or_is_refused(path, changed(**{field: value}))
