"""Cubical persistence of noise and of tied values, beside perseus-tda. Both take the values on top cells."""

from functools import partial

import numpy as np
import perseus
from scipy.ndimage import gaussian_filter

import rkpd
from peers.case import Case, Race


def noise(shape, smoothing):
    return gaussian_filter(np.random.default_rng(0).normal(size=shape), smoothing)


def quantised(shape, smoothing, levels):
    values = noise(shape, smoothing)
    return np.round((levels - 1) * (values - values.min()) / np.ptp(values))


def spikes_on_a_ramp(shape):
    index = np.indices(shape)
    return np.where((index % 3 == 1).all(axis=0), sum(shape), index.sum(axis=0))


SMOOTH = {
    "white noise": partial(noise, smoothing=0),
    "smoothed by 2": partial(noise, smoothing=2),
    "smoothed by 8": partial(noise, smoothing=8),
}
TIED = {
    "8-bit noise": partial(quantised, smoothing=0, levels=256),
    "8-bit, smoothed by 8": partial(quantised, smoothing=8, levels=256),
    "binary noise": lambda shape: noise(shape, 0) > 0,
    "binary, smoothed by 2": lambda shape: noise(shape, 2) > 0,
    "checkerboard": lambda shape: np.indices(shape).sum(axis=0) % 2,
    "spikes on a ramp": spikes_on_a_ramp,
}
GROUPS = (  # work, target, inputs, dimension, sides
    ("2-D persistence", 2, SMOOTH, 2, (256, 512, 1024, 2048)),
    ("3-D persistence", 3, SMOOTH, 3, (64, 128)),
    ("2-D, many ties", 1, TIED, 2, (256, 1024)),
    ("3-D, many ties", 1, TIED, 3, (64,)),
)


def cases():
    for work, target, inputs, dim, sides in GROUPS:
        for side in sides:
            for name, make in inputs.items():
                yield Case(work, f"{side}^{dim}, {name}", target, partial(race, make, (side,) * dim))


def race(make, shape):
    values = make(shape).astype(float)
    return Race(
        ours=lambda threads: rkpd.cubical_diagram(values, superlevel=False, cells="top", threads=threads),
        peers={"perseus-tda": lambda threads: perseus.cubical(values, coeff=2, threads=threads)["barcode"]},
        agree=lambda ours, bars: ours == rkpd.Diagram({k: bars[k] for k in ours.dims}, superlevel=False),
    )
