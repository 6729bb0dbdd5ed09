"""Hypothesis strategies for bars and diagrams."""

import numpy as np
from hypothesis import strategies as st

import rkpd

# Small whole numbers give ties and repeated bars.
levels = st.integers(-4, 4).map(float) | st.floats(-4, 4).map(lambda level: round(level, 9))
ends = st.one_of(*[levels] * 4, st.sampled_from([-np.inf, np.inf]))


def bars(ends=levels, max_size=30):
    rows = st.lists(st.tuples(ends, ends).map(sorted), max_size=max_size)
    return rows.map(lambda rows: np.reshape(np.array(rows, float), (-1, 2)))


def diagrams(ends=ends, superlevel=None, min_dims=1):
    return st.builds(
        rkpd.Diagram,
        st.lists(bars(ends, 10), min_size=min_dims, max_size=3).map(lambda pairs: dict(enumerate(pairs))),
        superlevel=st.booleans() if superlevel is None else st.just(superlevel),
    )
