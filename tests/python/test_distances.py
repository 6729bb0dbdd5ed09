import gzip
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy import inf
from numpy.testing import assert_array_equal
from pytest import approx

import rkpd
from peers.diagram_pairs import KINDS
from reference import distances as reference
from reference.diagrams import bars, diagrams, ends
from rkpd import (
    bottleneck,
    distance_matrix,
    normalize,
    optimal_matching,
    total_persistence,
    wasserstein,
)

orders = st.sampled_from([1, 1.5, 2, 7, 300, inf])
any_bars = bars() | bars(ends, 8)


def close(value):
    return approx(value, rel=1e-11, abs=0)


@given(any_bars, any_bars)
def test_bottleneck_is_exact(a, b):
    assert bottleneck(a, b) == bottleneck(b, a) == reference.bottleneck(a, b)


@given(any_bars, any_bars, orders)
def test_wasserstein_matches_the_reference(a, b, p):
    assert wasserstein(a, b, p=p) == close(reference.wasserstein(a, b, p))


@pytest.mark.parametrize("kind", KINDS)
def test_larger_diagrams_match_the_reference(kind):
    a, b = KINDS[kind](np.random.default_rng(0), 90)
    assert bottleneck(a, b) == reference.bottleneck(a, b)
    for p in (1, 2, 3.5):
        exact = reference.wasserstein(a, b, p)
        assert wasserstein(a, b, p=p) == close(exact)
        assert exact * (1 - 1e-12) <= wasserstein(a, b, p=p, tol=0.05) <= exact * 1.05


@given(any_bars, any_bars, orders, st.sampled_from([0, 0.3]))
def test_the_matching_uses_each_bar_once_and_attains_the_distance(a, b, p, tol):
    distance, _, rows, lengths = optimal_matching(a, b, p=p, tol=tol)
    assert distance == wasserstein(a, b, p=p, tol=tol) <= reference.wasserstein(a, b, p) * (1 + tol + 1e-11)
    assert sorted(rows[rows[:, 0] >= 0, 0]) == list(range(len(a)))
    assert sorted(rows[rows[:, 1] >= 0, 1]) == list(range(len(b)))
    for (i, j), length in zip(rows, lengths, strict=True):
        edges = reference.edge_lengths(a[i] if i >= 0 else [], b[j] if j >= 0 else [])
        assert length == (edges[0, 0] if edges.size else 0)
    longest = lengths.max(initial=0)
    assert distance == close(longest * np.linalg.norm(lengths / longest, p) if 0 < longest < inf else longest)


def test_hera_cases(data_dir):
    cases = json.loads(gzip.decompress((data_dir / "hera_distances.json.gz").read_bytes()))
    assert len(cases) > 500
    for case in cases:
        assert wasserstein(case["a"], case["b"], p=case["p"]) == approx(case["expected"], rel=1e-4), case[
            "name"
        ]


@pytest.mark.parametrize(
    ("a", "b", "p", "expected"),
    [
        ([[0, inf], [0.1, 0.5]], [[0, 1], [0.1, 0.5]], 1, inf),
        ([[0, inf], [0.1, 0.5]], [[0, 1], [0.1, 0.5]], inf, inf),
        ([[-inf, 9]], [[-inf, 6]], 1, 3),
        ([[-inf, 9]], [[-inf, 6]], inf, 3),
        ([[-inf, 0]], [[0, inf]], 2, inf),
        ([[-inf, inf], [inf, inf]], [[-inf, inf]], 2, 0),
        ([[0, 0], [0, 1]], [[0, 1]], 2, 0),
        ([], [], 2, 0),
        ([], [], inf, 0),
        ([[0, 0.2]], [], inf, 0.1),
        ([[0, 1e150], [0, 2e-150]], [[0, 1e150], [0, 3e-150]], 2, 1e-150),
        ([[0, 4], [0, 2]], [[0, 5]], 1e300, 1),
    ],
)
def test_small_cases(a, b, p, expected):
    assert wasserstein(a, b, p=p) == close(expected)


def test_superlevel_diagrams():
    a = rkpd.Diagram({0: [[1, 5], [2, 3]]}, superlevel=True)
    b = rkpd.Diagram({0: [[1, 4]]}, superlevel=True)
    assert (bottleneck(a, b), wasserstein(a, b)) == (1, 1.5)
    assert bottleneck(a, b[0], dim=0) == 1


def test_all_dimensions_combine_by_the_norm():
    a = rkpd.Diagram({0: [[0, 10]], 1: [[0, 8]]}, superlevel=False)
    b = rkpd.Diagram({0: [[0, 7]]}, superlevel=False)
    assert [bottleneck(a, b, dim) for dim in (0, 1, None)] == [3, 4, 4]
    assert (wasserstein(a, b), wasserstein(a, b, p=2)) == (7, 5)
    matching = optimal_matching(a, b)
    assert (matching.dims.tolist(), matching.rows.tolist()) == ([0, 1], [[0, 0], [0, -1]])


@pytest.mark.parametrize("p", [1, 2, 5, inf])
def test_scale_and_nearness_cost_no_accuracy(p):
    rng = np.random.default_rng(1)
    a, b = KINDS["uniform"](rng, 60)
    for scale in (1e-150, 1e150):
        assert wasserstein(a * scale, b * scale, p=p) == close(wasserstein(a, b, p=p) * scale)
    clumps = np.repeat(a[:6], 10, axis=0)
    a, b = clumps + rng.normal(0, 1e-9, (2, 60, 2))
    assert wasserstein(a, b, p=p) == close(reference.wasserstein(a, b, p))


@pytest.mark.parametrize("p", [1.001, 2, 6])
@pytest.mark.parametrize("shift", [(3, 9), (8, 8), (0, -5)])
def test_bars_that_all_move_far(shift, p):
    a, b = KINDS["blob"](np.random.default_rng(3), 200)
    assert wasserstein(a, b + shift, p=p) == close(reference.wasserstein(a, b + shift, p))


@pytest.mark.parametrize("ties", [False, True])
def test_ten_thousand_bars(ties):
    # No matching beats the shift, since the sum of the high ends must rise by as much.
    rng = np.random.default_rng(2)
    a = rng.integers(0, 30 if ties else 3000, (10_000, 2)) + np.array([0, 9000])
    b = rng.permutation(a + np.array([0, 2]))
    assert (bottleneck(a, b), wasserstein(a, b)) == (2, 20_000)


@given(st.lists(diagrams(superlevel=True), max_size=4), orders, st.sampled_from([None, 0]))
def test_matrices_hold_the_pairwise_distances(batch, p, dim):
    expected = np.reshape([wasserstein(a, b, dim, p) for a in batch for b in batch], (len(batch),) * 2)
    square = distance_matrix(batch, dim=dim, p=p, threads=2)
    assert square == close(expected)
    assert_array_equal(square, square.T)
    assert_array_equal(distance_matrix(batch[:1], batch, dim=dim, p=p), expected[:1])


def test_total_persistence_and_normalisation_go_by_the_finite_bars():
    diagram = rkpd.Diagram({0: [[-inf, 8], [0, 4]], 1: [[1, 3]], 2: []}, superlevel=True)
    assert [total_persistence(diagram, dim) for dim in (0, 1, 2, None)] == [4, 2, 0, 6]
    assert total_persistence(diagram[0], p=2) == 16
    assert normalize(diagram) == rkpd.Diagram(
        {0: [[-inf, 2], [0, 1]], 1: [[0.25, 0.75]], 2: []}, superlevel=True
    )
    assert normalize(diagram, 1)[1].tolist() == [[0.5, 1.5]]
    assert normalize(diagram, 2) == diagram


SUBLEVEL = rkpd.Diagram({0: [[0, 1]]}, superlevel=False)
SUPERLEVEL = rkpd.Diagram({0: [[0, 1]]}, superlevel=True)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: bottleneck([[0, 1], [5, 1]], []), r"row 1 of diagram 0 is \(5, 1\)"),
        (lambda: wasserstein([], [[0, np.nan]]), "without NaN"),
        (lambda: wasserstein([[0, 1e308]], []), "past the limit"),
        (lambda: bottleneck([0, 1], []), r"a has shape \(2,\)"),
        (lambda: bottleneck([], [[0, 1, 2]]), r"b has shape \(1, 3\)"),
        (lambda: bottleneck(SUBLEVEL, SUPERLEVEL), "mix sublevel and superlevel"),
        (lambda: distance_matrix([SUBLEVEL], [SUPERLEVEL]), "mix sublevel and superlevel"),
        (lambda: bottleneck(SUBLEVEL, SUBLEVEL, 1), "dim is 1"),
        (lambda: bottleneck(SUBLEVEL, SUBLEVEL, -1), "dim is -1"),
        (lambda: bottleneck(SUBLEVEL, [[0, 1]]), "dim is not given"),
        (lambda: wasserstein([], [], p=0.5), "p is 0.5"),
        (lambda: wasserstein([], [], p=np.nan), "p is nan"),
        (lambda: wasserstein([], [], tol=-1), "tol is -1"),
        (lambda: total_persistence([[0, 1e150]], p=3), "overflows"),
        (lambda: total_persistence([], p=0), "p is 0"),
        (lambda: normalize(rkpd.Diagram({0: [[0, 1e-200], [1e200, inf]]}, superlevel=False)), "overflows"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
