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


class Reduction:
    """The sublevel filtration's reduced boundary matrix."""

    def __init__(self, values, cells):
        self.heights = cell_values(values, cells)
        self.order = sorted(np.ndindex(self.heights.shape), key=lambda c: (self.heights[c], dimension(c)))
        self.place = {cell: i for i, cell in enumerate(self.order)}
        self.columns, self.deaths = {}, {}
        for i, cell in enumerate(self.order):
            column = self.boundary(cell)
            while column and max(column) in self.columns:
                column ^= self.columns[max(column)]
            if column:
                self.columns[max(column)] = column
                self.deaths[max(column)] = self.heights[cell]
            else:
                self.deaths[i] = np.inf

    def boundary(self, cell):
        spanned = [axis for axis, i in enumerate(cell) if i % 2]
        return {self.place[(*cell[:j], cell[j] + side, *cell[j + 1 :])] for j in spanned for side in (-1, 1)}

    def pairs(self):
        pairs = [[] for _ in range(self.heights.ndim)]
        for i, death in self.deaths.items():
            cell = self.order[i]
            if self.heights[cell] < death:
                pairs[dimension(cell)].append((self.heights[cell], death))
        return [np.reshape(rows, (-1, 2)) for rows in pairs]

    def lifetime(self, cycle):
        """The heights at which a cycle is complete, and at which it becomes a boundary."""
        chain = {self.place[cell] for cell in cycle}
        birth = death = self.heights[self.order[max(chain)]]
        while chain:
            death = max(death, self.deaths[max(chain)])
            chain ^= self.columns[max(chain)]
        return birth, death


def dimension(cell):
    return sum(i % 2 for i in cell)


def cubical_pairs(values, *, superlevel, cells="vertices"):
    """The (low, high) rows of each dimension, in no order."""
    values = np.asarray(values, dtype=float)
    if superlevel:
        return [-rows[:, ::-1] for rows in Reduction(-values, cells).pairs()]
    return Reduction(values, cells).pairs()
