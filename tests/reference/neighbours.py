"""Nearest-neighbour quantities from all pairwise distances."""

import numpy as np


def distances(query, points):
    return np.hypot.reduce(query[:, None] - points[None], axis=2, initial=0.0)


def knn_bandwidth(points, k):
    return np.median(np.sort(distances(points, points), axis=1)[:, k])


def dtm(query, points, mass, sample_weight=None):
    """The square root of the mean, over shares up to `mass`, of the squared quantile of the distances."""
    weights = np.ones(len(points)) if sample_weight is None else np.asarray(sample_weight, dtype=float)
    all_distances = distances(query, points)
    order = np.argsort(all_distances, axis=1)
    wanted = mass * weights.sum()
    if mass <= 0.5:
        missing = wanted - (np.cumsum(weights[order], axis=1) - weights[order])
    else:  # From the far end, less cancels.
        missing = np.cumsum(weights[order][:, ::-1], axis=1)[:, ::-1] - (1 - mass) * weights.sum()
    taken = np.where(missing > 1e-12 * wanted, np.minimum(missing, weights[order]), 0)
    terms = np.sqrt(taken / wanted) * np.take_along_axis(all_distances, order, axis=1)
    return np.hypot.reduce(terms, axis=1)


def nodes(grid):
    return np.stack(np.meshgrid(*grid.axes, indexing="ij"), axis=-1).reshape(-1, len(grid.shape))
