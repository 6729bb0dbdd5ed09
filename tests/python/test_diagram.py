import copy
import pickle

import numpy as np
import pytest

from rkpd import Diagram, cubical_diagram

INF = np.inf


def test_rows_are_sorted_and_empty_bars_dropped():
    d = Diagram({0: [(2, 3), (1, 1), (0, INF), (0, 1), (INF, INF), (-1e308, 1e308)], 2: []}, superlevel=False)
    assert d[0].tolist() == [[0, INF], [-1e308, 1e308], [0, 1], [2, 3]]
    assert d.dims == (0, 1, 2)
    assert d[1].shape == (0, 2)
    assert not d[0].flags.writeable


@pytest.mark.parametrize(("superlevel", "birth", "death"), [(True, 5, 1), (False, 1, 5)])
def test_births_and_deaths_follow_the_direction(superlevel, birth, death):
    d = Diagram({1: [(1, 5)]}, superlevel=superlevel)
    assert (d.births(1).tolist(), d.deaths(1).tolist()) == ([birth], [death])


def test_equality_counts_direction_and_dimensions_but_not_order():
    rows = [(0, 1), (1, 2)]
    d = Diagram({0: rows}, superlevel=True)
    assert d == Diagram({0: rows[::-1]}, superlevel=True)
    assert d != Diagram({0: rows}, superlevel=False)
    assert d != Diagram({0: rows, 1: []}, superlevel=True)
    assert d != rows


def test_repr():
    d = Diagram({0: [(0, INF)], 1: []}, superlevel=False)
    assert repr(d) == "<Diagram sublevel, H0: 1 bar (longest inf), H1: 0 bars>"


@pytest.mark.parametrize("pairs", [{}, {0: [(-INF, 2)], 2: []}])
def test_pickling_keeps_everything(pairs):
    d = Diagram(pairs, superlevel=True)
    assert pickle.loads(pickle.dumps(d)) == d


def test_pickling_keeps_locations_and_copying_keeps_cycles():
    d = cubical_diagram(np.random.default_rng(0).integers(0, 4, (20, 30)), superlevel=True, cycles=True)
    restored = pickle.loads(pickle.dumps(d))
    for k in d.dims:
        np.testing.assert_array_equal(restored.birth_locations(k), d.birth_locations(k))
        np.testing.assert_array_equal(restored.death_locations(k), d.death_locations(k))
    np.testing.assert_array_equal(copy.deepcopy(d).cycle(1, 0).vertices, d.cycle(1, 0).vertices)
    with pytest.raises(ValueError, match="unpickled"):
        restored.cycle(1, 0)


@pytest.mark.parametrize(
    ("pairs", "message"),
    [
        ({0: [(2, 1)]}, r"\(2, 1\); rows must be \(low, high\)"),
        ({1: [(0, 1), (0, np.nan)]}, "bar 1 of dimension 1"),
        ({0: [1, 2]}, r"shape \(2,\)"),
        ({-1: []}, "from 0 to"),
        ({10**9: []}, "from 0 to"),
        ({"0": []}, "must be an integer"),
        ([[(0, 1)]], "must map dimensions"),
    ],
)
def test_bad_pairs_are_refused(pairs, message):
    with pytest.raises((TypeError, ValueError), match=message):
        Diagram(pairs, superlevel=False)


def test_a_diagram_of_pairs_says_what_it_lacks():
    d = Diagram({0: [(0, 1)]}, superlevel=False)
    assert not d.has_locations
    for ask in (lambda: d.death_locations(0), lambda: d.cycle(0, 0), lambda: d.members(0, 0), d.labels):
        with pytest.raises(ValueError, match="made from pairs"):
            ask()
    for ask in (lambda: d[1], lambda: d[-1], lambda: d.cycle(0, 1)):
        with pytest.raises(IndexError, match="is not in"):
            ask()
    with pytest.raises(TypeError, match="confidence_band"):
        d.significant(0.1)
