"""Cubical persistence of noise, beside perseus-tda. Both take the values on top cells."""

from functools import partial

import numpy as np
import perseus
from scipy.ndimage import gaussian_filter

import rkpd
from peers.case import Case, Race


def cases():
    for dim, sides, target in ((2, (256, 512, 1024, 2048), 2), (3, (64, 128), 3)):
        for side in sides:
            for smoothing in (0, 2, 8):
                label = f"{side}^{dim}, " + (f"smoothed by {smoothing}" if smoothing else "white noise")
                yield Case(f"{dim}-D persistence", label, target, partial(race, (side,) * dim, smoothing))


def race(shape, smoothing):
    values = gaussian_filter(np.random.default_rng(0).normal(size=shape), smoothing)
    return Race(
        ours=lambda threads: rkpd.cubical_diagram(values, superlevel=False, cells="top", threads=threads),
        peers={"perseus-tda": lambda threads: perseus.cubical(values, coeff=2, threads=threads)["barcode"]},
        agree=lambda ours, bars: ours == rkpd.Diagram({k: bars[k] for k in ours.dims}, superlevel=False),
    )
