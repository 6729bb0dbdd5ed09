"""Diagram distances from the dense assignment problem, with a diagonal copy of every bar."""

import numpy as np
from scipy.optimize import linear_sum_assignment


def edge_lengths(a, b):
    a, b = (np.reshape(np.asarray(bars, float), (-1, 2)) for bars in (a, b))
    a, b = a[a[:, 0] < a[:, 1]], b[b[:, 0] < b[:, 1]]
    lengths = np.zeros((len(a) + len(b),) * 2)
    with np.errstate(invalid="ignore"):
        gaps = np.where(a[:, None] == b, 0, np.abs(a[:, None] - b))
    lengths[: len(a), : len(b)] = gaps.max(axis=2)
    lengths[: len(a), len(b) :] = np.diff(a) / 2
    lengths[len(a) :, : len(b)] = np.diff(b).T / 2
    return lengths


def bottleneck(a, b):
    lengths = edge_lengths(a, b)
    candidates = np.unique(np.r_[0, lengths.ravel()])
    while len(candidates) > 1:
        middle = (len(candidates) - 1) // 2
        too_long = lengths > candidates[middle]
        feasible = not too_long[linear_sum_assignment(too_long)].any()
        candidates = candidates[: middle + 1] if feasible else candidates[middle + 1 :]
    return candidates[0]


def wasserstein(a, b, p):
    unit = bottleneck(a, b)
    if np.isinf(p) or unit in (0, np.inf):
        return unit
    # The optimum is at most one unit for each edge, so dearer edges can be capped.
    with np.errstate(over="ignore"):
        costs = (edge_lengths(a, b) / unit) ** p
    costs = np.minimum(costs, len(costs) + 1)
    return unit * costs[linear_sum_assignment(costs)].sum() ** (1 / p)
