"""Pictures of diagrams and fits. They need matplotlib, which the extra `plot` installs."""

from rkpd.plot._bars import barcode, diagram
from rkpd.plot._density import density
from rkpd.plot._overview import overview
from rkpd.plot._weights import weights

__all__ = ["barcode", "density", "diagram", "overview", "weights"]
