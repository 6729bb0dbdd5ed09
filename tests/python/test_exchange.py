import numpy as np
import pandas as pd
import persim
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy import inf
from pytest import approx

import rkpd
from reference.diagrams import diagrams
from rkpd import (
    bottleneck,
    cubical_diagram,
    from_giotto,
    from_gudhi,
    to_giotto,
    to_gudhi,
    to_table,
    wasserstein,
)

SUPERLEVEL = rkpd.Diagram({0: [[-inf, 5], [2, 3]], 1: [[1, 4]]}, superlevel=True)


def test_superlevel_rows_go_straight_into_gudhi_and_persim(gudhi):
    a = rkpd.Diagram({0: [[1, 5], [2, 3]]}, superlevel=True)[0]
    b = rkpd.Diagram({0: [[1, 4]]}, superlevel=True)[0]
    assert gudhi.bottleneck_distance(a, b) == approx(1)
    assert gudhi.hera.wasserstein_distance(a, b, delta=1e-6) == approx(1.5)
    assert persim.bottleneck(a, b) == 1
    assert persim.wasserstein(a, b) == approx(1 + np.sqrt(0.5))  # persim's ground metric is Euclidean


def test_peers_agree_on_computed_diagrams(gudhi):
    a, b = (
        cubical_diagram(values, superlevel=True) for values in np.random.default_rng(0).random((2, 12, 12))
    )
    for dim in (0, 1):
        assert gudhi.bottleneck_distance(a[dim], b[dim]) == approx(bottleneck(a, b, dim))
        assert gudhi.hera.wasserstein_distance(a[dim], b[dim], delta=1e-7) == approx(wasserstein(a, b, dim))
    assert persim.bottleneck(a[1], b[1]) == approx(bottleneck(a, b, 1))


@pytest.mark.parametrize("superlevel", [False, True])
def test_the_list_is_the_one_that_gudhi_computes(gudhi, superlevel):
    values = np.random.default_rng(1).random((9, 14))
    theirs = gudhi.CubicalComplex(vertices=-values if superlevel else values).persistence()
    ours = cubical_diagram(values, superlevel=superlevel)
    assert to_gudhi(ours) == theirs
    assert from_gudhi(theirs, superlevel=superlevel) == ours


@given(diagrams())
def test_gudhi_round_trip(diagram):
    assert from_gudhi(to_gudhi(diagram), superlevel=diagram.superlevel, max_dim=diagram.dims[-1]) == diagram


@given(
    st.booleans().flatmap(
        lambda flag: st.lists(diagrams(superlevel=flag, min_dims=3), min_size=1, max_size=3)
    )
)
def test_giotto_round_trip(batch):
    assert from_giotto(to_giotto(batch), superlevel=batch[0].superlevel) == batch


def test_giotto_array_has_the_same_dimensions_in_every_row():
    other = rkpd.Diagram({0: [[0, 1]]}, superlevel=True)
    assert to_giotto([SUPERLEVEL, other]).tolist() == [
        [[-5, inf, 0], [-3, -2, 0], [-4, -1, 1]],
        [[-1, 0, 0], [-5, -5, 0], [-4, -4, 1]],
    ]
    assert to_giotto([]).shape == (0, 0, 3)


def test_pandas_takes_the_table():
    assert pd.DataFrame(to_table(SUPERLEVEL)).to_dict("list") == {
        "dim": [0, 0, 1],
        "birth": [5, 3, 4],
        "death": [-inf, 2, 1],
        "persistence": [inf, 1, 3],
    }
    assert pd.DataFrame(to_table(rkpd.Diagram({}, superlevel=False))).shape == (0, 4)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: from_gudhi([(0, 1)]), r"list of \(dimension, \(birth, death\)\)"),
        (lambda: from_gudhi([(0, (0, 1)), (0, (2, 1))]), "row 1 of persistence has birth 2"),
        (lambda: from_gudhi([(0.5, (0, 1))]), "dimension 0.5"),
        (lambda: from_gudhi([], max_dim=-1), "max_dim is -1"),
        (lambda: from_giotto(np.zeros((4, 3))), r"shape \(4, 3\)"),
        (lambda: from_giotto([[[0, np.nan, 0]]]), "death nan"),
        (
            lambda: to_giotto([SUPERLEVEL, rkpd.Diagram({}, superlevel=False)]),
            "mixes sublevel and superlevel",
        ),
        (lambda: to_giotto(SUPERLEVEL), "list of diagrams"),
        (lambda: to_table(SUPERLEVEL[0]), "must be a Diagram"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()


def test_a_missing_value_of_pandas_is_named_by_its_row():
    frame = pd.DataFrame(rkpd.datasets.two_rings(30, seed=0), dtype="Float64")
    assert rkpd.diagram(frame) == rkpd.diagram(frame.astype(float))
    frame.iloc[17, 1] = pd.NA
    with pytest.raises(ValueError, match="row 17"):
        rkpd.diagram(frame)
