"""Cubical persistence by the textbook reduction of the whole boundary matrix."""

import numpy as np


def cell_values(values, cells):
    """The value of every cell, on a grid where odd coordinates mark the axes that a cell spans."""
    for axis in range(values.ndim):
        given = np.moveaxis(values, axis, 0)
        if cells == "top":
            given = np.pad(given, [(1, 1)] + [(0, 0)] * (values.ndim - 1), constant_values=np.inf)
        doubled = np.repeat(given, 2, axis=0)
        between = np.maximum if cells == "vertices" else np.minimum
        doubled = between(doubled[:-1], doubled[1:])
        values = np.moveaxis(doubled[1:-1] if cells == "top" else doubled, 0, axis)
    return values


def sublevel_pairs(values, cells):
    heights = cell_values(values, cells)
    order = sorted(np.ndindex(heights.shape), key=lambda cell: (heights[cell], sum(i % 2 for i in cell)))
    place = {cell: i for i, cell in enumerate(order)}
    reduced, deaths = {}, {}
    for cell in order:
        column = {
            place[(*cell[:axis], i + side, *cell[axis + 1 :])]
            for axis, i in enumerate(cell)
            if i % 2
            for side in (-1, 1)
        }
        while column and max(column) in reduced:
            column ^= reduced[max(column)]
        if column:
            reduced[max(column)] = column
            deaths[order[max(column)]] = heights[cell]
        else:
            deaths[cell] = np.inf
    pairs = [[] for _ in range(values.ndim)]
    for cell, death in deaths.items():
        if heights[cell] < death:
            pairs[sum(i % 2 for i in cell)].append((heights[cell], death))
    return [np.reshape(rows, (-1, 2)) for rows in pairs]


def cubical_pairs(values, *, superlevel, cells="vertices"):
    """The (low, high) rows of each dimension, in no order."""
    values = np.asarray(values, dtype=float)
    if superlevel:
        return [-rows[:, ::-1] for rows in sublevel_pairs(-values, cells)]
    return sublevel_pairs(values, cells)
