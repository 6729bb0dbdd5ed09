"""Outlier-robust persistence diagrams."""

from rkpd._diagram import Diagram
from rkpd._execution import progress
from rkpd._filter import FilterFunction
from rkpd._grid import Grid

__all__ = ["Diagram", "FilterFunction", "Grid", "progress"]
