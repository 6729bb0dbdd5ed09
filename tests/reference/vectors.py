"""Images, landscapes and Betti curves, straight from their definitions."""

import numpy as np
from scipy.special import ndtr


def cut(values, window):
    return np.where(np.isinf(values), np.clip(values, *window), values)


def image(bars, superlevel, pixels, weight, sigma, birth_range, persistence_range):
    births = cut(bars[:, 1 if superlevel else 0], birth_range)
    persistences = cut(bars[:, 1] - bars[:, 0], persistence_range)
    weights = np.minimum(persistences / persistence_range[1], 1) if weight == "persistence" else 1

    def masses(centres, window, count):
        return np.diff(ndtr((np.linspace(*window, count + 1) - centres[:, None]) / sigma))

    x, y = masses(births, birth_range, pixels[0]), masses(persistences, persistence_range, pixels[1])
    return (x.T * weights) @ y


def landscape(bars, layers, levels):
    bars = cut(bars, levels[[0, -1]])
    tents = np.minimum(levels - bars[:, :1], bars[:, 1:] - levels)
    return np.sort(np.r_[tents, np.zeros((layers, len(levels)))], axis=0)[::-1][:layers]


def betti_curve(bars, superlevel, levels):
    low, high = bars[:, :1], bars[:, 1:]
    alive = (low < levels) & (levels <= high) if superlevel else (low <= levels) & (levels < high)
    return alive.sum(axis=0)
