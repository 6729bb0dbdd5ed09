import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from reference.cubical import Reduction, cubical_pairs
from rkpd import Diagram, cubical_diagram

INF = np.inf
CELLS = ["vertices", "top"]


def noise(shape, smoothing=0, seed=0):
    values = np.random.default_rng(seed).normal(size=shape)
    for axis in list(range(len(shape))) * smoothing:
        values = values + np.roll(values, 1, axis)
    return values


@pytest.mark.parametrize("cells", CELLS)
@pytest.mark.parametrize(("ndim", "side"), [(1, 40), (2, 10), (3, 5), (4, 3)])
@given(data=st.data(), superlevel=st.booleans())
def test_matches_the_textbook_reduction(ndim, side, cells, data, superlevel):
    shapes = array_shapes(min_dims=ndim, max_dims=ndim, max_side=side)
    elements = st.sampled_from([-INF, -1, -0.0, 0, 1, 2, INF]) | st.floats(allow_nan=False)
    values = data.draw(arrays(float, shapes, elements=elements, fill=st.nothing()))
    expected = cubical_pairs(values, superlevel=superlevel, cells=cells)
    found = cubical_diagram(values, superlevel=superlevel, cells=cells, max_dim=ndim - 1)
    assert found == Diagram(dict(enumerate(expected)), superlevel=superlevel)


@pytest.mark.parametrize("cells", CELLS)
@pytest.mark.parametrize("kind", ["white", "smooth", "tied"])
@pytest.mark.parametrize(
    "shape", [(9000,), (129, 150), (3, 2100), (700, 2), (19, 33, 18), (2, 70, 40), (9, 5, 10, 9)]
)
def test_matches_gudhi_across_tiles(gudhi, shape, kind, cells):
    values = noise(shape, smoothing=0 if kind == "white" else 4)
    if kind == "tied":
        values = np.round(2 * values / values.std())
    peer = gudhi.CubicalComplex(**{"vertices" if cells == "vertices" else "top_dimensional_cells": values})
    peer.compute_persistence(homology_coeff_field=2)
    pairs = {k: peer.persistence_intervals_in_dimension(k).reshape(-1, 2) for k in range(len(shape))}
    assert cubical_diagram(values, superlevel=False, cells=cells) == Diagram(pairs, superlevel=False)


@pytest.mark.parametrize("name", ["noise_4_8", "ramp_3_16", "smooth_16"])
def test_matches_dipha(data_dir, name):
    values = np.load(data_dir / "dipha" / f"{name}.npy")
    rows = np.loadtxt(data_dir / "dipha" / f"{name}.expected.csv", delimiter=",", skiprows=1, ndmin=2)
    pairs = {k: rows[rows[:, 0] == k, 1:] for k in range(values.ndim)}
    assert cubical_diagram(values, superlevel=False) == Diagram(pairs, superlevel=False)


def test_a_pit_is_a_superlevel_loop():
    d = cubical_diagram([[5, 5, 5], [5, 1, 5], [5, 5, 5]], superlevel=True)
    assert (d.births(1).tolist(), d.deaths(1).tolist()) == ([5], [1])
    assert d[0].tolist() == [[-INF, 5]]


def test_layout_and_type_do_not_matter():
    values = np.random.default_rng(1).integers(0, 50, (13, 21))
    strided = np.repeat(values, 2, axis=1)[:, ::2]
    expected = cubical_diagram(values.astype(float), superlevel=True)
    for same in (values, np.asfortranarray(values), strided, values.T, values.astype(np.float32)):
        assert cubical_diagram(same, superlevel=True) == expected


@pytest.mark.parametrize("cells", CELLS)
@pytest.mark.parametrize("shape", [(1, 32), (32, 1), (32, 1, 32)])
def test_axes_of_length_one_are_ignored(shape, cells):
    values = noise(shape)
    expected = cubical_diagram(values.squeeze(), superlevel=False, cells=cells)
    assert cubical_diagram(values, superlevel=False, cells=cells) == expected


@pytest.mark.parametrize("cells", CELLS)
@pytest.mark.parametrize("max_dim", range(4))
def test_max_dim_sets_the_dimensions(max_dim, cells):
    values = noise((9, 10, 11))
    whole = cubical_diagram(values, superlevel=True, cells=cells)
    pairs = {k: whole[k] if k < 3 else [] for k in range(max_dim + 1)}
    found = cubical_diagram(values, superlevel=True, cells=cells, max_dim=max_dim)
    assert found == Diagram(pairs, superlevel=True)


@given(arrays(float, (6, 7), elements=st.floats(-1, 1)), st.integers(0, 100))
def test_the_longest_loop_is_stable(change, seed):
    values = 3 * noise((6, 7), seed=seed)
    diagrams = (cubical_diagram(v, superlevel=False) for v in (values, values + change))
    before, after = (np.diff(d[1]).max(initial=0) for d in diagrams)
    assert abs(before - after) <= 2 * np.abs(change).max() + 1e-12


@pytest.mark.parametrize("cells", CELLS)
def test_a_nan_is_named(cells):
    values = noise((70, 1, 90))
    values[66, 0, 3] = np.nan
    with pytest.raises(ValueError, match=r"NaN at index \(66, 0, 3\)"):
        cubical_diagram(values, superlevel=False, cells=cells)


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        (1.0, {}, "1 to 4 axes"),
        (np.zeros((2,) * 5), {}, r"shape \(2, 2, 2, 2, 2\)"),
        (np.zeros((3, 0)), {}, "at least one value"),
        (["a"], {}, "real numbers"),
        ([1.0], {"max_dim": -1}, "max_dim is -1"),
        ([1.0], {"max_dim": 4}, "max_dim is 4"),
        ([1.0], {"cells": "pixels"}, "cells is 'pixels'"),
        ([1.0], {"superlevel": "no"}, "superlevel is 'no'"),
    ],
)
def test_bad_input_is_refused(values, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        cubical_diagram(values, **{"superlevel": True, **options})


@pytest.mark.parametrize("cells", CELLS)
@pytest.mark.parametrize("superlevel", [False, True])
@pytest.mark.parametrize(
    "shape", [(1,), (1, 2), (90,), (40, 3), (70, 1, 66), (140, 520), (18, 9, 20), (5, 4, 9, 6)]
)
def test_the_values_at_the_locations_are_the_bars(shape, superlevel, cells):
    values = np.round(4 * noise(shape))
    d = cubical_diagram(values, superlevel=superlevel, cells=cells)
    for k in d.dims:
        born, died = (values[tuple(at.astype(int).T)] for at in (d.birth_locations(k), d.death_locations(k)))
        np.testing.assert_array_equal(born, d.births(k))
        np.testing.assert_array_equal(died, np.where(np.isinf(d.deaths(k)), born, d.deaths(k)))


@pytest.mark.parametrize("tied", [False, True])
@pytest.mark.parametrize("shape", [(14, 15), (6, 5, 6), (4, 4, 4, 4)])
def test_each_cycle_is_born_and_dies_with_its_bar(shape, tied):
    values = np.round(2 * noise(shape)) if tied else noise(shape)
    d = cubical_diagram(values, superlevel=False, cycles=True)
    reference = Reduction(values, "vertices")
    outliving = []
    for k in d.dims[1:]:
        for i, bar in enumerate(d[k]):
            vertices, faces = d.cycle(k, i)
            cells = np.rint(2 * vertices[faces].mean(axis=1)).astype(int)
            birth, death = reference.lifetime(map(tuple, cells))
            assert birth == bar[0]
            if death != bar[1]:
                outliving.append((k, death > bar[1]))
    # One class here is a sum of separate loops. The loop that stands in for it is filled later than the sum.
    assert outliving == ([(1, True)] if len(shape) == 4 and not tied else [])


def test_a_loop_is_an_ordered_closed_path():
    values = noise((80, 90), smoothing=6)
    d = cubical_diagram(values, superlevel=True, cycles=True)
    for i, birth in enumerate(d.births(1)):
        path = d.cycle(1, i).vertices.astype(int)
        assert (path[0] == path[-1]).all()
        assert (np.abs(np.diff(path, axis=0)).sum(axis=1) == 1).all()
        assert len(np.unique(path, axis=0)) == len(path) - 1
        assert values[tuple(path.T)].min() == birth


def test_an_array_has_cycles_on_request_and_no_rows():
    d = cubical_diagram(noise((9, 9)), superlevel=True)
    with pytest.raises(ValueError, match="cycles option"):
        d.cycle(1, 0)
    with pytest.raises(ValueError, match="point cloud"):
        d.labels()


def test_a_checkerboard_has_a_void_in_each_inner_cell():
    # Its plateaus send every path the same way, which takes minutes unless the way is remembered.
    values = np.indices((70, 70, 70)).sum(axis=0) % 2
    d = cubical_diagram(values, superlevel=False, cells="top")
    assert [len(d[k]) for k in d.dims] == [1, 0, 68**3 // 2]
