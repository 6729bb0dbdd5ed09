"""Outlier-robust persistence diagrams."""

import importlib
from types import ModuleType
from typing import TYPE_CHECKING

from rkpd import _core, datasets
from rkpd._bandwidth import knn_bandwidth
from rkpd._confidence import ConfidenceBand
from rkpd._cubical import cubical_diagram
from rkpd._density import Density, KernelDistance
from rkpd._diagram import Cycle, Diagram
from rkpd._distances import (
    Matching,
    bottleneck,
    distance_matrix,
    normalize,
    optimal_matching,
    total_persistence,
    wasserstein,
)
from rkpd._dtm import Dtm, dtm
from rkpd._exchange import from_giotto, from_gudhi, to_giotto, to_gudhi, to_table
from rkpd._execution import progress
from rkpd._filter import FilterFunction, GrossInfluence
from rkpd._fit import diagram, kde, kernel_distance, robust_kde
from rkpd._grid import Grid
from rkpd._losses import Absolute, Cauchy, Charbonnier, Hampel, Huber, Loss, Squared
from rkpd._selection import BandwidthSelection, select_bandwidth
from rkpd._storage import load, save
from rkpd._vectors import Curves, Images, betti_curves, landscapes, persistence_images

__all__ = [
    "Absolute",
    "BandwidthSelection",
    "Cauchy",
    "Charbonnier",
    "ConfidenceBand",
    "Curves",
    "Cycle",
    "Density",
    "Diagram",
    "Dtm",
    "FilterFunction",
    "Grid",
    "GrossInfluence",
    "Hampel",
    "Huber",
    "Images",
    "KernelDistance",
    "Loss",
    "Matching",
    "Squared",
    "betti_curves",
    "bottleneck",
    "cubical_diagram",
    "datasets",
    "diagram",
    "distance_matrix",
    "dtm",
    "from_giotto",
    "from_gudhi",
    "kde",
    "kernel_distance",
    "knn_bandwidth",
    "landscapes",
    "load",
    "normalize",
    "optimal_matching",
    "persistence_images",
    "progress",
    "robust_kde",
    "save",
    "select_bandwidth",
    "to_giotto",
    "to_gudhi",
    "to_table",
    "total_persistence",
    "wasserstein",
]
__version__ = _core.version

if TYPE_CHECKING:
    from rkpd import plot as plot
    from rkpd import sklearn as sklearn
else:

    def __getattr__(name: str) -> ModuleType:
        """These two load on first use, as they are slow to import and need an extra."""
        if name in ("plot", "sklearn"):
            return importlib.import_module(f"rkpd.{name}")
        raise AttributeError(f"module 'rkpd' has no attribute {name!r}")
