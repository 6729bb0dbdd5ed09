"""Outlier-robust persistence diagrams."""

from rkpd._bandwidth import knn_bandwidth
from rkpd._cubical import cubical_diagram
from rkpd._density import Density, KernelDistance
from rkpd._diagram import Diagram
from rkpd._distances import (
    Matching,
    bottleneck,
    distance_matrix,
    normalize,
    optimal_matching,
    total_persistence,
    wasserstein,
)
from rkpd._execution import progress
from rkpd._filter import FilterFunction
from rkpd._fit import diagram, kde, kernel_distance, robust_kde
from rkpd._grid import Grid
from rkpd._losses import Absolute, Cauchy, Charbonnier, Hampel, Huber, Loss, Squared

__all__ = [
    "Absolute",
    "Cauchy",
    "Charbonnier",
    "Density",
    "Diagram",
    "FilterFunction",
    "Grid",
    "Hampel",
    "Huber",
    "KernelDistance",
    "Loss",
    "Matching",
    "Squared",
    "bottleneck",
    "cubical_diagram",
    "diagram",
    "distance_matrix",
    "kde",
    "kernel_distance",
    "knn_bandwidth",
    "normalize",
    "optimal_matching",
    "progress",
    "robust_kde",
    "total_persistence",
    "wasserstein",
]
